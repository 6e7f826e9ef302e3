"""A few points that move with the body: evenly spread skin nodes, or keypoints. The optimiser works on these."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fleshfit.body.model import BodyModel, PosedSkeleton, ShapedBody
from fleshfit.core.rotations import rotation_matrices
from fleshfit.core.surface import vertex_areas, vertex_normals
from fleshfit.fit.capture.cloud import cell_keys
from fleshfit.fit.fast.jacobian import skinning_jacobian
from fleshfit.fit.fast.state import State


@dataclass(frozen=True, eq=False)
class Rigged:
    """Points with a body model's blend shapes and skeleton, in single precision."""

    points: BodyModel  # its "vertices" are the points; its faces and joint regressor are not used
    rest_joints: np.ndarray  # (joints, 3)
    joint_dirs: np.ndarray  # (joints, 3, components)

    @staticmethod
    def of_model(model: BodyModel) -> Rigged:
        names = ("template", "shape_dirs", "pose_dirs", "skin_weights")
        arrays: dict[str, Any] = {name: np.ascontiguousarray(getattr(model, name), np.float32) for name in names}
        points = replace(model, **arrays)
        joint_dirs = np.tensordot(model.joint_regressor.astype(np.float32), points.shape_dirs, 1)
        return Rigged(points, (model.joint_regressor @ model.template).astype(np.float32), joint_dirs)

    def subset(self, index: np.ndarray, components: int | None = None) -> Rigged:
        points = replace(
            self.points,
            template=self.points.template[index],
            shape_dirs=np.ascontiguousarray(self.points.shape_dirs[index, :, :components]),
            pose_dirs=self.points.pose_dirs[index],
            skin_weights=self.points.skin_weights[index],
        )
        return Rigged(points, self.rest_joints, np.ascontiguousarray(self.joint_dirs[:, :, :components]))

    def shaped(self, betas: np.ndarray) -> ShapedBody:
        betas = betas.astype(np.float32)
        vertices = self.points.template + np.tensordot(self.points.shape_dirs, betas, 1)
        return ShapedBody(self.points, vertices, self.rest_joints + self.joint_dirs @ betas)

    def placed(self, state: State) -> Placed:
        shaped = self.shaped(state.betas)
        skeleton = shaped.skeleton(rotation_matrices(state.pose), state.translation)
        unposed = shaped.vertices + np.tensordot(self.points.pose_dirs, skeleton.pose_features, 1)
        return Placed(self, state, skeleton, shaped.vertices, unposed, skeleton.skin(unposed, self.points.skin_weights))

    @cached_property
    def mobility(self) -> np.ndarray:
        """The mean squared motion of the points per unit of each unknown: the scale on which steps are damped."""
        rest = State(np.zeros(3), np.zeros(self.rest_joints.shape), np.zeros(self.points.component_count))
        few = self.subset(np.arange(0, self.points.vertex_count, 1 + self.points.vertex_count // 500))
        rows = few.placed(rest).jacobian(np.tile(np.eye(3), (few.points.vertex_count, 1, 1)))
        return 3 * (rows**2).mean(axis=0).astype(float)


@dataclass(frozen=True, eq=False)
class Placed:
    rigged: Rigged
    state: State
    skeleton: PosedSkeleton
    rest: np.ndarray  # (points, 3), shaped, in the T-pose
    unposed: np.ndarray  # the same with pose blend shapes
    positions: np.ndarray

    def jacobian(self, directions: np.ndarray) -> np.ndarray:
        """The derivative of the positions along `directions` (points, rows, 3): (points * rows, unknowns)."""
        rigged = self.rigged
        return skinning_jacobian(
            rigged.points, rigged.joint_dirs, self.skeleton, self.state.pose, self.unposed, directions
        )

    def subset(self, nodes: Nodes) -> Placed:
        index = nodes.vertices
        return Placed(
            nodes.rigged, self.state, self.skeleton, self.rest[index], self.unposed[index], self.positions[index]
        )

    def turned(self, normals: np.ndarray) -> np.ndarray:
        """T-pose unit vectors, carried into the pose."""
        turned = np.einsum("nij,nj->ni", self.skeleton.blended_rotations(self.rigged.points.skin_weights), normals)
        return turned / (np.linalg.norm(turned, axis=1, keepdims=True) + 1e-9)


@dataclass(frozen=True, eq=False)
class Nodes:
    """Skin vertices that each stand for a patch, so that a dense face and hands cost no more than the trunk."""

    rigged: Rigged
    vertices: np.ndarray  # (nodes,)
    owners: np.ndarray  # (all vertices,), the node of each
    normals: np.ndarray  # (nodes, 3), of the template
    areas: np.ndarray  # (nodes,)
    joints: np.ndarray  # (nodes,), the one of the 22 shared joints that moves each most
    spacing: float


def spread_nodes(model: BodyModel, skin: Rigged, spacing: float, components: int | None = None) -> Nodes:
    normals, areas = vertex_normals(model.template, model.faces), vertex_areas(model.template, model.faces)
    # Inflating first keeps the two sides of a hand, or the two thighs, in separate cells.
    inflated = np.column_stack([model.template + 0.4 * spacing * normals, normals * spacing])
    keys = 2 * cell_keys(inflated[:, :3], spacing) + (normals[:, 0] * np.sign(model.template[:, 0]) < -0.3)
    _, owners = np.unique(keys, return_inverse=True)
    patch_areas = np.bincount(owners, areas) + 1e-12
    means = np.stack([np.bincount(owners, areas * column) for column in inflated.T], axis=1) / patch_areas[:, None]
    order = np.lexsort([np.linalg.norm(inflated - means[owners], axis=1), owners])
    vertices = order[np.unique(owners[order], return_index=True)[1]]
    joints = model.body_weights[vertices].argmax(axis=1)
    return Nodes(skin.subset(vertices, components), vertices, owners, normals[vertices], patch_areas, joints, spacing)


def nodes_of(nodes: Nodes, joints: tuple[int, ...], components: int) -> Nodes:
    """The nodes that these joints move most. They do not own the rest of the skin."""
    keep = np.flatnonzero(np.isin(nodes.joints, joints))
    parts = (nodes.normals[keep], nodes.areas[keep], nodes.joints[keep])
    return Nodes(nodes.rigged.subset(keep, components), nodes.vertices[keep], np.zeros(0, int), *parts, nodes.spacing)
