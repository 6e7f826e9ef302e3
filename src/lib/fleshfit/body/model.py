"""A body in SMPL's form (Loper and others, 2015), as a chain: model, shaped body, posed body.

    rest     T = template + shape_dirs β
    joints   J = joint_regressor T
    skin     v = Σⱼ wⱼ Gⱼ(θ, J) (T + pose_dirs vec(R(θ) − I)) + translation

One forward pass serves every model, NumPy and torch, and any leading batch axes.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from fleshfit.body.skeleton import BODY_JOINTS
from fleshfit.core.arrays import Array, like, namespace, to_numpy
from fleshfit.core.errors import FleshfitError
from fleshfit.core.rotations import identity_like, rotation_matrices

SEXES = ("female", "male")


@dataclass(frozen=True, eq=False)
class ShapePrior:
    """A normal distribution of shape coefficients."""

    mean: np.ndarray  # (components,)
    covariance: np.ndarray  # (components, components)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return rng.multivariate_normal(self.mean, self.covariance, count, method="cholesky")


@dataclass(frozen=True, eq=False)
class BodyModel:
    name: str  # names the arrays too: stored files use it to find their model
    template: Array  # (vertices, 3), T-pose
    faces: np.ndarray  # (faces, 3)
    shape_dirs: Array  # (vertices, 3, components)
    pose_dirs: Array  # (vertices, 3, 9 * (joints - 1))
    joint_regressor: Array  # (joints, vertices)
    skin_weights: Array  # (vertices, joints)
    parents: tuple[int, ...]  # -1 for the root; a parent comes before its children
    sex_priors: Mapping[str, ShapePrior] = field(default_factory=dict)
    source: str | None = None  # the user's model file; None for the open model

    @property
    def vertex_count(self) -> int:
        return self.template.shape[0]

    @property
    def joint_count(self) -> int:
        return len(self.parents)

    @property
    def component_count(self) -> int:
        return self.shape_dirs.shape[2]

    @cached_property
    def body_weights(self) -> np.ndarray:
        """Skinning weights on the 22 shared joints: hands and fingers count as the wrist, the face as the head."""
        weights = to_numpy(self.skin_weights).copy()
        for joint in reversed(range(len(BODY_JOINTS), self.joint_count)):
            weights[:, self.parents[joint]] += weights[:, joint]
        return weights[:, : len(BODY_JOINTS)]

    @cached_property
    def pose_matrix(self) -> Any:
        """`pose_dirs` as a matrix. Where they are local, as the open model's are, a sparse one is ten times faster."""
        matrix = _as_matrix(self.pose_dirs)
        if not isinstance(matrix, np.ndarray) or np.count_nonzero(matrix[::7]) > matrix[::7].size / 4:
            return matrix
        from scipy.sparse import csr_matrix

        return csr_matrix(matrix)

    def shape_prior(self, sex: str | None = None) -> ShapePrior:
        """Likely shapes for one sex where the model knows them; otherwise the standard normal."""
        if sex is not None and sex not in SEXES:
            raise FleshfitError(f"unknown sex '{sex}'; the choices are {', '.join(SEXES)}")
        count = self.component_count
        if sex is None or sex not in self.sex_priors:
            return ShapePrior(np.zeros(count), np.eye(count))
        prior = self.sex_priors[sex]
        return ShapePrior(prior.mean[:count], prior.covariance[:count, :count])

    def truncated(self, components: int) -> BodyModel:
        """The same model with its first shape components only."""
        return replace(self, shape_dirs=self.shape_dirs[:, :, :components] + 0)  # a copy is contiguous

    def to_torch(self, dtype: Any = None, device: Any = None) -> BodyModel:
        """The same model in tensors (float64 by default), for gradients or a GPU."""
        import torch

        tensors: dict[str, Any] = {
            name: torch.tensor(to_numpy(getattr(self, name)), dtype=dtype or torch.float64, device=device)
            for name in ("template", "shape_dirs", "pose_dirs", "joint_regressor", "skin_weights")
        }
        return replace(self, **tensors)

    def shaped(self, betas: Array | None = None, offsets: Array | None = None) -> ShapedBody:
        """The T-posed body for `betas` (..., up to components). Free `offsets` move the skin but not the joints."""
        betas = like(np.zeros(1) if betas is None else betas, self.template)
        vertices = self.template + _blend(_as_matrix(self.shape_dirs)[:, : betas.shape[-1]], betas)
        joints = self.joint_regressor @ vertices
        return ShapedBody(self, vertices if offsets is None else vertices + like(offsets, vertices), joints)


@dataclass(frozen=True, eq=False)
class ShapedBody:
    model: BodyModel
    vertices: Array  # (..., vertices, 3), T-pose
    joints: Array  # (..., joints, 3)

    def skeleton(self, rotations: Array, translation: Array | None = None) -> PosedSkeleton:
        """Forward kinematics for local rotation matrices (..., joints, 3, 3). Joints left off the end stay straight."""
        xp = namespace(self.joints)
        rotations = like(rotations, self.joints)
        straight = xp.zeros_like(rotations[..., 0, :, :]) + identity_like(rotations)
        local: list[Array] = []
        world: list[Array] = []
        shifts: list[Array] = []
        for joint, parent in enumerate(self.model.parents):
            rotation = rotations[..., joint, :, :] if joint < rotations.shape[-3] else straight
            centre = self.joints[..., joint, :, None]
            shift = centre - rotation @ centre
            local.append(rotation)
            world.append(rotation if parent < 0 else world[parent] @ rotation)
            shifts.append(shift if parent < 0 else world[parent] @ shift + shifts[parent])
        moved = xp.stack(shifts, -3)[..., 0]
        if translation is not None:
            moved = moved + like(translation, moved)[..., None, :]
        return PosedSkeleton(self.joints, xp.stack(local, -3), xp.stack(world, -3), moved)

    def posed(self, pose: Array, translation: Array | None = None) -> PosedBody:
        """The skinned body for local rotation vectors (..., joints, 3), the root's first."""
        return self.skinned(self.skeleton(rotation_matrices(like(pose, self.joints)), translation))

    def skinned(self, skeleton: PosedSkeleton) -> PosedBody:
        corrected = self.vertices + _blend(self.model.pose_matrix, skeleton.pose_features)
        return PosedBody(skeleton, skeleton.skin(corrected, self.model.skin_weights))


@dataclass(frozen=True, eq=False)
class PosedSkeleton:
    """Joint j takes a T-pose point p to `rotations[j] @ p + shifts[j]`."""

    rest_joints: Array  # (..., joints, 3)
    local_rotations: Array  # (..., joints, 3, 3)
    rotations: Array  # (..., joints, 3, 3)
    shifts: Array  # (..., joints, 3)

    @property
    def joints(self) -> Array:
        return (self.rotations @ self.rest_joints[..., None])[..., 0] + self.shifts

    @property
    def pose_features(self) -> Array:
        """vec(R − I) of every joint but the root: the coefficients of the pose blend shapes."""
        bends = self.local_rotations[..., 1:, :, :] - identity_like(self.local_rotations)
        return bends.reshape(*bends.shape[:-3], -1)

    def blended_rotations(self, weights: Array) -> Array:
        """The linear part of skinning, (..., points, 3, 3), for weights (points, joints)."""
        blended = weights @ self.rotations.reshape(*self.rotations.shape[:-2], 9)
        return blended.reshape(*blended.shape[:-1], 3, 3)

    def skin(self, points: Array, weights: Array) -> Array:
        """Linear blend skinning of T-pose points (..., points, 3)."""
        turned = namespace(points).einsum("...ij,...j->...i", self.blended_rotations(weights), points)
        return turned + weights @ self.shifts


@dataclass(frozen=True, eq=False)
class PosedBody:
    skeleton: PosedSkeleton
    vertices: Array  # (..., vertices, 3)

    @property
    def joints(self) -> Array:
        return self.skeleton.joints


def _as_matrix(directions: Array) -> Array:
    return directions.reshape(3 * len(directions), directions.shape[2])


def _blend(matrix: Any, coefficients: Array) -> Array:
    """Blend shapes (3 * vertices, k) summed with coefficients (..., k), as one product."""
    batch = coefficients.shape[:-1]
    return (coefficients.reshape(math.prod(batch), matrix.shape[1]) @ matrix.T).reshape(*batch, -1, 3)
