"""The choices of an estimation. The paper gives none of them, so all are ours."""

from dataclasses import dataclass

from fleshfit.core.settings import check_ranges

_RANGES = {
    "cutoff_hz": (2, 100),
    "settling_seconds": (0, 10),
    "pose_modes": (0, 30),
    "error_length": (0.005, 1),
    "error_seconds": (0.005, 10),
    "least_error": (1e-5, 0.05),
    "prior_width": (0.01, 10),
    "max_iterations": (1, 1000),
    "tolerance": (0, 1),
    "adjoint_tolerance": (1e-5, 0.5),
}


@dataclass(frozen=True)
class EstimationSettings:
    cutoff_hz: float = 15.0  # poses and skin are both low-pass filtered here
    settling_seconds: float = 0.5  # simulated but not compared: nobody knows how the flesh moved before the first frame
    pose_modes: int = 4  # skin offsets that follow this many principal components of the pose are not blamed on flesh
    error_length: float = 0.1  # m; errors nearer than this and than `error_seconds` count as one observation
    error_seconds: float = 0.1
    least_error: float = 0.0005  # m; no vertex is trusted further than this
    prior_width: float = 1.0  # scales the prior's deviations
    max_iterations: int = 15
    tolerance: float = 0.006  # stop when a step promises less than this share of the residual variance
    adjoint_tolerance: float = 0.02  # the share of a step's unbalanced force that its solve may leave

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES)
