"""The choices of a simulation that the paper leaves open."""

import math
from dataclasses import dataclass

from fleshfit.core.errors import FleshfitError

SOLVERS = ("fast", "reference")
_RANGES = {
    "frame_rate": (1, 10_000),
    "steps_per_second": (1, 100_000),
    "gravity": (0, 100),
    "spectral_radius": (0, 1),
    "tolerance": (1e-12, 0.5),
    "max_iterations": (1, 100_000),
    "max_cuts": (0, 12),
}


@dataclass(frozen=True)
class SimulationSettings:
    frame_rate: float = 30.0  # of the frames handed out
    steps_per_second: float = 120.0  # raised, if need be, to a multiple of the frame rate
    gravity: float = 9.81  # m/s², along −Y; only its change in the tissue's own frame acts
    spectral_radius: float = 0.5  # what a step keeps of a vibration far too fast for it
    tolerance: float = 0.05  # unbalanced force, as a share of the load; float32 allows down to about 1e-5
    max_iterations: int = 200  # before a step is cut in two
    max_cuts: int = 5  # halvings of one step, before the run stops
    solver: str = "fast"  # or "reference": Newton's method on scikit-fem

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, int | float) or not low <= value <= high:
                raise FleshfitError(f"{name} is {value!r}, and must be a number from {low:g} to {high:g}")
        if self.solver not in SOLVERS:
            raise FleshfitError(f"unknown solver '{self.solver}'; the choices are {', '.join(SOLVERS)}")

    @property
    def steps_per_frame(self) -> int:
        return math.ceil(self.steps_per_second / self.frame_rate - 1e-9)

    @property
    def step_seconds(self) -> float:
        return 1 / (self.frame_rate * self.steps_per_frame)
