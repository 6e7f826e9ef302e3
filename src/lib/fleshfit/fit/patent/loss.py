"""The patent's objective, E = λ_cd E_cd + λ_p E_p + λ_a E_a + λ_m E_m.

    E_cd = mean over points of the distance to the nearest vertex + the reverse      (mm, not squared)
    E_p  = Σₖ wₖ ‖keypoint k of the model − triangulated keypoint k‖                 (mm)
    E_a  = mean(exp(relu(θ − θ_upper) + relu(θ_lower − θ)) − 1)                      (Euler angles, radians)
    E_m  = Σ (measured in the T-pose − given)²                                       (m²)

The root's angles stand for the patent's global rotation, and have no limits.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch

from fleshfit.body.keypoints import ALL_KEYPOINTS, JOINT_NAMES, keypoint_map
from fleshfit.core.arrays import like
from fleshfit.core.errors import FleshfitError
from fleshfit.fit.patent.joints import check_names, euler_bounds, euler_matrices, keypoint_weights
from fleshfit.fit.patent.neighbours import CLOUDS
from fleshfit.fit.patent.problem import Problem
from fleshfit.measure.tape import Tape

_MM = 1000.0
# A volume or a mass enters E_m as the change of height that would cause about the same relative change.
_METRES_PER_RELATIVE_BULK = 1.7 / 3


class Unknowns(NamedTuple):
    angles: torch.Tensor  # (joints, 3)
    betas: torch.Tensor
    translation: torch.Tensor


class PatentLoss:
    def __init__(self, problem: Problem, backend: str = "kdtree", dtype: torch.dtype = torch.float32) -> None:
        model, settings = problem.model, problem.settings
        tables = (settings.first_joint_weights, settings.second_joint_weights)
        for table in tables:
            check_names(table, ALL_KEYPOINTS)
        check_names(settings.euler_limits, JOINT_NAMES)
        self.settings = settings
        self.model = model.truncated(settings.components).to_torch(dtype, settings.device)
        self.keypoint_map = keypoint_map(model, problem.keypoints.found().names)
        names = self.keypoint_map.names
        if "mid_hip" not in names:
            raise FleshfitError("the hips were not found in the views, and the patent's fit starts from them")
        self.keypoints = self._tensor(problem.keypoints.select(names).positions)
        self.keypoint_weights = [self._tensor(keypoint_weights(names, table)) for table in tables]
        self.lower, self.upper = map(self._tensor, euler_bounds(model, settings.euler_limits))
        self.tape = Tape(model).only(list(problem.targets)) if problem.targets else None
        self.targets = self._tensor(list(problem.targets.values()))
        self.target_scales = self._tensor(
            [
                _METRES_PER_RELATIVE_BULK / value if name in ("mass", "volume") else 1
                for name, value in problem.targets.items()
            ]
        )
        self.cloud = CLOUDS[backend](self._tensor(problem.points), settings.points)

    def start(self) -> Unknowns:
        """The mean shape in the T-pose, with its mid-hip on the triangulated one."""
        rest, row = self.model.shaped(), self.keypoint_map.names.index("mid_hip")
        shift = (self.keypoints - self.keypoint_map.positions(rest.joints, rest.vertices))[row]
        zeros = (self._tensor(np.zeros(shape)) for shape in ((self.model.joint_count, 3), self.model.component_count))
        return Unknowns(*(values.requires_grad_() for values in (*zeros, shift.clone())))

    def terms(self, unknowns: Unknowns, stage: int) -> torch.Tensor:
        """The four weighted terms, in stage 1 or 2."""
        settings = self.settings
        shaped = self.model.shaped(unknowns.betas)
        posed = shaped.skinned(shaped.skeleton(euler_matrices(unknowns.angles), unknowns.translation))
        joint_weight = settings.joint_weight * (1 if stage == 1 else settings.second_stage_factor)
        return torch.stack(
            [
                settings.chamfer_weight * self.chamfer(posed.vertices),
                joint_weight * self.joints(self.keypoint_map.positions(posed.joints, posed.vertices), stage),
                settings.angle_weight * self.angles(unknowns.angles[1:]),
                settings.measurement_weight * self.measurements(shaped.vertices),
            ]
        )

    def chamfer(self, vertices: torch.Tensor) -> torch.Tensor:
        to_model, to_cloud = self.cloud.squared_distances(vertices)
        return _MM * (_root(to_model).mean() + _root(to_cloud).mean())

    def joints(self, positions: torch.Tensor, stage: int) -> torch.Tensor:
        return _MM * self.keypoint_weights[stage - 1] @ _root((positions - self.keypoints).square().sum(1))

    def angles(self, angles: torch.Tensor) -> torch.Tensor:
        return torch.expm1(torch.relu(angles - self.upper) + torch.relu(self.lower - angles)).mean()

    def measurements(self, rest_vertices: torch.Tensor) -> torch.Tensor:
        if self.tape is None:
            return self._tensor(0.0)
        return ((self.tape.values(rest_vertices) - self.targets) * self.target_scales).square().sum()

    def _tensor(self, values: object) -> torch.Tensor:
        return like(np.array(values), self.model.template)


def _root(squared: torch.Tensor) -> torch.Tensor:
    # The square root's slope is infinite at zero.
    return squared.clamp_min(1e-14).sqrt()
