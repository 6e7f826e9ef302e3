"""What `params.yaml` says about a lab's own scans."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleshfit.core.errors import FleshfitError
from fleshfit.core.settings import settings_from
from fleshfit.flesh.layer.build import LayerSettings
from fleshfit.flesh.settings import MaterialSettings, SimulationSettings
from fleshfit.motion.loading import MotionSettings
from fleshfit.pipeline.exports.formats import ANIMATION_FORMATS, chosen
from fleshfit.pipeline.simulation_output import SimulationRecipe
from fleshfit.tissue.default import TissueSettings


@dataclass(frozen=True)
class LabSettings:
    folder: str = "scans"
    results: str = "results"
    table: str = "measurements.csv"  # in `folder`, if it is there
    table_use: str = "constrain"  # or "compare"
    method: str = "fast"  # or "patent"
    unit: str | None = None
    up: str | None = None
    motion: str = "jump"  # a built-in motion, or a BVH or AMASS file
    joint_map: str | None = None
    seconds: float | None = None  # of the motion; None for all
    exports: tuple[str, ...] = ()  # of the animation
    workers: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("table_use", ("constrain", "compare")), ("method", ("fast", "patent"))):
            if getattr(self, name) not in choices:
                raise FleshfitError(f"scans.{name} is {getattr(self, name)!r}; the choices are {', '.join(choices)}")
        if self.workers is not None and not (isinstance(self.workers, int) and self.workers > 0):
            raise FleshfitError(f"scans.workers is {self.workers!r}, and must be null or a whole number above 0")
        if Path(self.folder).resolve().is_relative_to(Path(self.results).resolve()):
            raise FleshfitError("scans.folder must lie outside scans.results")

    def recipe(self, parameters: Mapping[str, Any]) -> SimulationRecipe:
        """How each body is simulated. Paths are absolute, since a cluster's workers start elsewhere."""
        return SimulationRecipe(
            motion=Path(self.motion).resolve() if Path(self.motion).suffix else self.motion,
            joint_map=self.joint_map and Path(self.joint_map).resolve(),
            end=self.seconds,
            tissue=settings_from(TissueSettings, parameters.get("tissue")),
            exports=tuple(chosen(self.exports, ANIMATION_FORMATS)),
            motion_settings=settings_from(MotionSettings, parameters.get("motion")),
            layer=settings_from(LayerSettings, parameters.get("layer")),
            material=settings_from(MaterialSettings, parameters.get("material")),
            simulation=settings_from(SimulationSettings, parameters.get("simulation")),
        )
