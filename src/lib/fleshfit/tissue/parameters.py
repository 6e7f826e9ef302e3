"""A body's tissue: five parameters at each of the 42 control points, and the values that they may take."""

from dataclasses import dataclass

import numpy as np

from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.layer.columns import MAX_THICKNESS
from fleshfit.flesh.material import POISSON_LIMITS, SATURATION_LIMITS, YOUNG_LIMITS
from fleshfit.tissue.control_points import POINT_NAMES


@dataclass(frozen=True)
class Parameter:
    name: str
    column: str  # its name in files and tables, with the unit used there
    label: str
    unit: float  # that unit in SI
    low: float  # in SI
    high: float


PARAMETERS = (
    Parameter("young_normal", "young_normal_kpa", "Normal modulus (kPa)", 1e3, *YOUNG_LIMITS),
    Parameter("young_tangent", "young_tangent_kpa", "Tangential modulus (kPa)", 1e3, *YOUNG_LIMITS),
    Parameter("poisson", "poisson", "Poisson's ratio", 1.0, *POISSON_LIMITS),
    Parameter("saturation", "saturation", "Saturation α", 1.0, *SATURATION_LIMITS),
    Parameter("thickness", "thickness_mm", "Thickness (mm)", 1e-3, 0.005, MAX_THICKNESS),
)
NAMES = tuple(parameter.name for parameter in PARAMETERS)
UNITS = np.array([parameter.unit for parameter in PARAMETERS])
LOW = np.array([parameter.low for parameter in PARAMETERS])
HIGH = np.array([parameter.high for parameter in PARAMETERS])
YOUNG_NORMAL, YOUNG_TANGENT, POISSON, SATURATION, THICKNESS = range(len(PARAMETERS))


@dataclass(frozen=True, eq=False)
class Tissue:
    values: np.ndarray  # (control points, parameters), in pascals and metres

    def __post_init__(self) -> None:
        if self.values.shape != (len(POINT_NAMES), len(PARAMETERS)):
            raise FleshfitError(f"tissue needs {len(POINT_NAMES)} x {len(PARAMETERS)} values, not {self.values.shape}")
        allowed = np.isclose(self.values, np.clip(self.values, LOW, HIGH), rtol=1e-6, atol=0)
        for point, index in np.argwhere(~allowed):
            parameter = PARAMETERS[index]
            value, low, high = np.array([self.values[point, index], parameter.low, parameter.high]) / parameter.unit
            raise FleshfitError(f"{parameter.column} at {POINT_NAMES[point]} is {value:g}, outside {low:g} to {high:g}")

    def __getitem__(self, parameter: str) -> np.ndarray:
        """One parameter at all control points."""
        return self.values[:, _index(parameter, NAMES, "parameter")]

    def edited(self, point: str | None = None, **values: float | np.ndarray) -> Tissue:
        """A copy with new values at one control point, or at all: `tissue.edited("belly", thickness=0.06)`."""
        result = self.values.copy()
        rows = slice(None) if point is None else _index(point, POINT_NAMES, "control point")
        for name, value in values.items():
            result[rows, _index(name, NAMES, "parameter")] = value
        return Tissue(result)


def uniform_tissue(
    young_normal: float = 3500.0,
    young_tangent: float = 3500.0,
    poisson: float = 0.45,
    saturation: float = 4.0,
    thickness: float = 0.03,
) -> Tissue:
    return Tissue(np.tile([young_normal, young_tangent, poisson, saturation, thickness], (len(POINT_NAMES), 1)))


def _index(name: str, names: tuple[str, ...], kind: str) -> int:
    if name not in names:
        raise FleshfitError(f"unknown {kind} '{name}'; the choices are {', '.join(names)}")
    return names.index(name)
