"""The recipe's numbers. Those marked "ours" are left open by the patent's text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fleshfit.core.errors import FleshfitError

BACKENDS = ("kdtree", "pytorch3d")

# Ours. Keypoints are named without their side, and each stage's weights are scaled to sum to 1.
# "finger" and "face" stand for all of OpenPose's hand and face points.
# Hips, heels and toes get 0, as the patent advises.
FIRST_JOINT_WEIGHTS = {
    "nose": 0.5, "ear": 0.5, "neck": 1.0, "shoulder": 1.0, "elbow": 1.0, "wrist": 1.0, "knee": 1.0, "ankle": 1.0,
    "finger": 0.05, "face": 0.1,
}  # fmt: skip
SECOND_JOINT_WEIGHTS = {
    "shoulder": 0.5, "elbow": 2.0, "wrist": 3.0, "knee": 0.5, "ankle": 0.5, "finger": 0.2, "face": 0.1,
}  # fmt: skip

# Ours. Lower and upper limits in degrees about X, Y and Z, for the left side and the middle, from the T-pose.
# Every joint has some room: equal limits put a kink in the loss, at which L-BFGS stalls.
EULER_LIMITS = {
    "hip": [-130, 35, -45, 45, -25, 60],
    "knee": [-5, 150, -15, 15, -8, 8],
    "ankle": [-30, 50, -25, 25, -20, 20],
    "foot": [-30, 15, -10, 10, -10, 10],
    "spine1": [-20, 45, -15, 15, -15, 15],
    "spine2": [-15, 25, -15, 15, -15, 15],
    "spine3": [-15, 20, -15, 15, -10, 10],
    "neck": [-30, 35, -35, 35, -20, 20],
    "head": [-30, 25, -40, 40, -20, 20],
    "collar": [-10, 10, -25, 20, -20, 35],
    "shoulder": [-90, 90, -120, 45, -100, 90],
    "elbow": [-90, 90, -150, 8, -15, 15],
    "wrist": [-45, 45, -30, 30, -70, 70],
    "hand": [-15, 15, -15, 15, -90, 20],
    "finger": [-15, 15, -25, 25, -90, 20],
    "jaw": [-2, 25, -3, 3, -3, 3],
    "face": [-20, 20, -20, 20, -5, 5],
}


@dataclass(frozen=True)
class PatentSettings:
    chamfer_weight: float = 5.0  # per mm (the units are ours)
    joint_weight: float = 100.0  # per mm
    angle_weight: float = 30_000.0  # on angles in radians
    measurement_weight: float = 10_000_000.0  # per m²
    second_stage_factor: float = 0.01  # ours: what the joint weight is multiplied by in the second half
    iterations: int = 100
    updates_per_iteration: int = 1  # ours: L-BFGS updates in each iteration
    learning_rate: float = 0.2
    patience: int = 5  # ours: a stage ends after this many iterations in which the loss did not fall
    components: int = 10
    points: int = 10_000  # ours: kept by farthest-point sampling
    first_joint_weights: Mapping[str, float] = field(default_factory=FIRST_JOINT_WEIGHTS.copy)
    second_joint_weights: Mapping[str, float] = field(default_factory=SECOND_JOINT_WEIGHTS.copy)
    euler_limits: Mapping[str, Sequence[float]] = field(default_factory=EULER_LIMITS.copy)
    device: str = "cpu"

    def __post_init__(self) -> None:
        for name in ("iterations", "updates_per_iteration", "patience", "components", "points"):
            if not (isinstance(value := getattr(self, name), int) and value > 0):
                raise FleshfitError(f"the patent's setting {name} must be a whole number above 0, not {value!r}")
        weights = (self.chamfer_weight, self.joint_weight, self.angle_weight, self.measurement_weight)
        for value in (*weights, *self.first_joint_weights.values(), *self.second_joint_weights.values()):
            if not (isinstance(value, (int, float)) and value >= 0):
                raise FleshfitError(f"the patent's weights must be numbers from 0 up, not {value!r}")
        for name, limits in self.euler_limits.items():
            if len(limits) != 6 or any(lower > upper for lower, upper in zip(limits[::2], limits[1::2])):
                raise FleshfitError(f"the Euler limits of {name} must be a lower and an upper angle for X, Y and Z")
