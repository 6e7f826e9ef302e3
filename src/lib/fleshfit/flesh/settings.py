"""The choices of a simulation that the paper leaves open."""

import math
from dataclasses import dataclass

from fleshfit.core.errors import FleshfitError
from fleshfit.core.settings import check_ranges

SOLVERS = ("fast", "reference")
_RANGES = {
    "frame_rate": (1, 10_000),
    "steps_per_second": (1, 100_000),
    "gravity": (0, 100),
    "spectral_radius": (0, 1),
    "tolerance": (1e-12, 0.5),
    "max_iterations": (1, 100_000),
    "max_cuts": (0, 12),
    "sliding": (0.25, 4),
    "density": (500, 2000),
    "damping_ratio": (0, 2),
}


@dataclass(frozen=True)
class MaterialSettings:
    """The part of the material that is not on the control points."""

    sliding: float = 1.0  # τ_NT: the shear modulus of skin sliding over bone, as a multiple of μ
    density: float = 1000.0  # kg/m³
    damping_ratio: float = 0.15  # of the layer's lowest mode

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES)


@dataclass(frozen=True)
class SimulationSettings:
    frame_rate: float = 30.0  # of the frames handed out
    steps_per_second: float = 120.0  # raised, if need be, to a multiple of the frame rate
    gravity: float = 9.81  # m/s², along −Y; only its change in the tissue's own frame acts
    spectral_radius: float = 0.7  # what a step keeps of a vibration far too fast for it
    tolerance: float = 0.05  # unbalanced force, as a share of the load; float32 allows down to about 1e-5
    max_iterations: int = 200  # before a step is cut in two
    max_cuts: int = 5  # halvings of one step, before the run stops
    solver: str = "fast"  # or "reference": Newton's method on scikit-fem

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES)
        if self.solver not in SOLVERS:
            raise FleshfitError(f"unknown solver '{self.solver}'; the choices are {', '.join(SOLVERS)}")

    @property
    def steps_per_frame(self) -> int:
        return math.ceil(self.steps_per_second / self.frame_rate - 1e-9)

    @property
    def step_seconds(self) -> float:
        return 1 / (self.frame_rate * self.steps_per_frame)
