"""What is likely before any scan is seen: the model's shape statistics, and a range for each joint."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.body.skeleton import BODY_JOINTS, JOINT_INDEX
from fleshfit.fit.fast.state import Quadratic, State

# Our own choice: lowest, usual, highest and spread, in degrees, for the x, y and z of each rotation vector from the
# T-pose. Pairs are given for the left side.
_RANGES = {
    "spine1": ((-30, 0, 60, 12), (-25, 0, 25, 6), (-25, 0, 25, 6)),
    "spine2": ((-25, 0, 40, 8), (-25, 0, 25, 6), (-25, 0, 25, 6)),
    "spine3": ((-30, 0, 30, 6), (-35, 0, 35, 6), (-20, 0, 20, 6)),
    "neck": ((-40, 0, 45, 12), (-45, 0, 45, 12), (-30, 0, 30, 10)),
    "head": ((-45, 0, 40, 12), (-50, 0, 50, 12), (-30, 0, 30, 10)),
    "hip": ((-135, -10, 40, 35), (-50, 0, 65, 15), (-35, 0, 70, 15)),
    "knee": ((-10, 10, 155, 40), (-25, 0, 25, 4), (-15, 0, 15, 3)),
    "ankle": ((-60, 0, 65, 15), (-45, 0, 45, 10), (-30, 0, 30, 10)),
    "foot": ((-55, 0, 50, 12), (-10, 0, 10, 2), (-10, 0, 10, 2)),
    "collar": ((-30, 0, 30, 3), (-35, 0, 30, 5), (-25, -4, 45, 8)),
    "shoulder": ((-110, 0, 100, 35), (-125, -10, 85, 30), (-110, -40, 100, 45)),
    "elbow": ((-90, 0, 90, 6), (-155, -30, 12, 45), (-60, 0, 60, 5)),
    "wrist": ((-120, 0, 150, 40), (-50, 0, 50, 12), (-75, 0, 75, 20)),
    "finger": ((-20, 0, 20, 5), (-20, 0, 20, 5), (-110, -10, 25, 30)),
    "face": ((-5, 0, 5, 0.1),) * 3,
    "pelvis": ((-1e4, 0, 1e4, 1e4),) * 3,
}
_LIMIT_SPREAD = np.radians(2)


@dataclass(frozen=True, eq=False)
class PosePrior:
    lowest: np.ndarray  # each (joints, 3), radians
    usual: np.ndarray
    highest: np.ndarray
    spread: np.ndarray

    @staticmethod
    def of_model(model: BodyModel) -> PosePrior:
        sides = (model.joint_regressor @ model.template)[:, 0]
        table = np.radians([_RANGES[_kind(model, joint)] for joint in range(model.joint_count)])
        for joint in range(model.joint_count):
            if BODY_JOINTS[joint].startswith("right") if joint < len(BODY_JOINTS) else sides[joint] < 0:
                table[joint, 1:, :3] = -table[joint, 1:, 2::-1]
        return PosePrior(*np.moveaxis(table, -1, 0))

    def excess(self, pose: np.ndarray) -> np.ndarray:
        """How far each angle is past its limits."""
        return pose - np.clip(pose, self.lowest, self.highest)

    def cost(self, pose: np.ndarray) -> np.ndarray:
        return (((pose - self.usual) / self.spread) ** 2 + (self.excess(pose) / _LIMIT_SPREAD) ** 2).sum(axis=(-2, -1))

    def term(self, state: State) -> Quadratic:
        excess = self.excess(state.pose)
        slope = (state.pose - self.usual) / self.spread**2 + excess / _LIMIT_SPREAD**2
        curvature = 1 / self.spread**2 + (excess != 0) / _LIMIT_SPREAD**2
        gradient, diagonal = np.zeros((2, state.size))
        gradient[3 : state.first_beta], diagonal[3 : state.first_beta] = slope.ravel(), curvature.ravel()
        return Quadratic(float(self.cost(state.pose)), gradient, np.diag(diagonal))


def _kind(model: BodyModel, joint: int) -> str:
    if joint < len(BODY_JOINTS):
        return BODY_JOINTS[joint].split("_")[-1]
    return "face" if model.parents[joint] == JOINT_INDEX["head"] else "finger"


@dataclass(frozen=True, eq=False)
class ShapeTerm:
    mean: np.ndarray
    precision: np.ndarray

    @staticmethod
    def of_model(model: BodyModel, sex: str | None, components: int) -> ShapeTerm:
        prior = model.shape_prior(sex)
        return ShapeTerm(prior.mean[:components], np.linalg.inv(prior.covariance[:components, :components]))

    def term(self, state: State) -> Quadratic:
        gradient, hessian = np.zeros(state.size), np.zeros((state.size, state.size))
        betas = slice(state.first_beta, None)
        gradient[betas], hessian[betas, betas] = self.precision @ (state.betas - self.mean), self.precision
        return Quadratic(float(gradient[betas] @ (state.betas - self.mean)), gradient, hessian)
