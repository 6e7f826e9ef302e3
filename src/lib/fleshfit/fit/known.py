"""What a user knows about a scan. All of it is optional."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from fleshfit.body.keypoints import Keypoints
from fleshfit.core.axes import axis_named
from fleshfit.core.errors import FleshfitError
from fleshfit.core.units import METRES_PER_UNIT
from fleshfit.measure.definitions import load_definitions
from fleshfit.measure.quantities import human_range, shown

NO_UNIT = "unknown"


@dataclass(frozen=True, eq=False)
class Known:
    measurements: Mapping[str, float] = field(default_factory=dict)  # in metres, cubic metres and kilograms
    sex: str | None = None
    unit: str | None = None  # m, cm, mm or in; "unknown" takes the scale from the given height
    up: str | None = None  # an axis of the file, such as "z" or "-y"
    facing: str | None = None
    keypoints: Keypoints | None = None  # in the file's axes and unit, in place of the pose network's

    def __post_init__(self) -> None:
        if self.unit not in (None, NO_UNIT, *METRES_PER_UNIT):
            raise FleshfitError(f"unknown unit '{self.unit}'; the choices are {', '.join(METRES_PER_UNIT)}, {NO_UNIT}")
        definitions = load_definitions()
        for name, definition in definitions.only(list(self.measurements)).measurements.items():
            low, high = human_range(definition, definitions)
            if not low <= self.measurements[name] <= high:
                raise FleshfitError(f"{name} {shown(self.measurements[name], definition.quantity)} is no adult's")
        axes = [axis_named(name) for name in (self.up, self.facing) if name is not None]
        if len(axes) == 2 and axes[0] @ axes[1] != 0:
            raise FleshfitError(f"up ({self.up}) and facing ({self.facing}) must be different axes")
