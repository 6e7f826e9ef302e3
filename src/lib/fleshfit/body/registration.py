"""Laying the open model's skin onto another model's template. Both stand in a T-pose, though not the same one."""

from __future__ import annotations

import igl
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import cKDTree

from fleshfit.body.model import BodyModel, PosedBody
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.core.arrays import to_numpy
from fleshfit.core.rotations import cross_matrix
from fleshfit.core.surface import vertex_areas, vertex_normals

_COMPONENTS = 80
_SAMPLES = 3000
_ROUNDS = 14
_GUIDED_ROUNDS = 3
# Models agree on where these joints are; their hips and spines differ by centimetres.
_GUIDES = [JOINT_INDEX[f"{side}_{name}"] for side in ("left", "right") for name in ("knee", "ankle", "elbow", "wrist")]
_NORMAL_LENGTH = 0.03  # m that opposite normals add to a distance, so that a thigh is not matched to its neighbour
_STIFFNESSES = (300.0, 100.0, 30.0, 10.0, 3.0, 1.0)


def register(reference: BodyModel, model: BodyModel) -> dict[str, np.ndarray]:
    """Each model's vertices as corners and barycentric shares on the other, and the reference's fitted shape."""
    target = to_numpy(model.template)
    surface = _Surface(target, model.faces)
    betas, vertices = _fit_shape_and_pose(reference, surface, to_numpy(model.joint_regressor) @ target)
    vertices = _shrink_wrap(vertices, reference.faces, surface)
    open_corners, open_shares = _Surface(vertices, reference.faces).locate(target, surface.normals)
    model_corners, model_shares = surface.locate(vertices, vertex_normals(vertices, reference.faces))
    return {
        "template_betas": np.pad(betas, (0, reference.component_count - len(betas))),
        "open_corners": open_corners,
        "open_shares": open_shares,
        "model_corners": model_corners,
        "model_shares": model_shares,
    }


class _Surface:
    def __init__(self, vertices: np.ndarray, faces: np.ndarray) -> None:
        self.vertices, self.faces, self.normals = vertices, faces, vertex_normals(vertices, faces)
        self._tree = cKDTree(np.hstack([vertices, self.normals * _NORMAL_LENGTH / 2]))

    def nearest(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        return self._tree.query(np.hstack([points, normals * _NORMAL_LENGTH / 2]))[1]

    def locate(self, points: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The closest point that faces the same way; where skins touch or cross, the nearest such vertex."""
        _, face, closest = igl.point_mesh_squared_distance(points, self.vertices, self.faces)
        corners = self.faces[face]
        shares = igl.barycentric_coordinates(closest, *(self.vertices[corners[:, k]] for k in range(3)))
        wrong_side = ~((np.einsum("pc,pci->pi", shares, self.normals[corners]) * normals).sum(1) > 0)
        corners[wrong_side] = self.nearest(points[wrong_side], normals[wrong_side])[:, None]
        shares[wrong_side] = [1, 0, 0]
        return corners, shares


def _fit_shape_and_pose(model: BodyModel, target: _Surface, joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Newton on nearest points both ways. Rotations stay small, so they are updated by addition."""
    model = model.truncated(_COMPONENTS)
    rng = np.random.default_rng(0)
    ours, theirs = _spread(model.template, model.faces, rng), _spread(target.vertices, target.faces, rng)
    sizes = np.cumsum([model.component_count, 3 * model.joint_count])
    prior = np.repeat([0.002, 0.03, 0], [sizes[0], 3 * model.joint_count, 3]) ** 2 / 10
    unknowns = np.zeros(len(prior))

    def body() -> PosedBody:
        betas, pose, translation = np.split(unknowns, sizes)
        return model.shaped(betas).posed(pose.reshape(-1, 3), translation)

    guide_rows, ends = model.joint_regressor[_GUIDES], [np.argmin, np.argmax]
    for round_ in range(_ROUNDS):
        posed = body()
        if round_ < _GUIDED_ROUNDS:
            chosen = np.flatnonzero(guide_rows.any(0))
            tips = [end(posed.vertices[:, 1]) for end in ends]
            rows = np.vstack(
                [
                    np.tensordot(guide_rows[:, chosen], _jacobian(model, posed, chosen), 1).reshape(-1, len(prior)),
                    _jacobian(model, posed, np.array(tips))[:, 1],
                ]
            )
            heights = [end(target.vertices[:, 1]) for end in ends]
            gaps = np.append(
                joints[_GUIDES] - guide_rows @ posed.vertices, target.vertices[heights, 1] - posed.vertices[tips, 1]
            )
            weights = np.full(len(gaps), 1 / len(gaps))
        else:
            skin = _Surface(posed.vertices, model.faces)
            mine = np.append(ours, skin.nearest(target.vertices[theirs], target.normals[theirs]))
            other = np.append(target.nearest(skin.vertices[ours], skin.normals[ours]), theirs)
            normals = target.normals[other]
            rows = np.einsum("pi,pik->pk", normals, _jacobian(model, posed, mine))
            gaps = ((target.vertices[other] - skin.vertices[mine]) * normals).sum(1)
            weights = 10 / (1 + (gaps / 0.02) ** 2) / len(gaps)
        weighted = rows.T * weights
        unknowns += np.linalg.solve(weighted @ rows + np.diag(prior + 1e-9), weighted @ gaps - prior * unknowns)
    return unknowns[: sizes[0]], body().vertices


def _spread(vertices: np.ndarray, faces: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    areas = vertex_areas(vertices, faces)
    return rng.choice(len(vertices), _SAMPLES, p=areas / areas.sum())


def _jacobian(model: BodyModel, posed: PosedBody, chosen: np.ndarray) -> np.ndarray:
    """How chosen vertices move with shape, small joint rotations and translation: (chosen, 3, unknowns)."""
    carried = model.skin_weights[chosen].copy()
    for joint in reversed(range(1, model.joint_count)):
        carried[:, model.parents[joint]] += carried[:, joint]
    levers = (posed.vertices[chosen, None] - posed.joints) * carried[:, :, None]
    by_rotation = -cross_matrix(levers).transpose(0, 2, 1, 3).reshape(len(chosen), 3, -1)
    return np.concatenate([model.shape_dirs[chosen], by_rotation, np.broadcast_to(np.eye(3), (len(chosen), 3, 3))], 2)


def _shrink_wrap(vertices: np.ndarray, faces: np.ndarray, target: _Surface) -> np.ndarray:
    """Close the last gap with a displacement that is allowed to be less and less smooth."""
    adjacency = igl.adjacency_matrix(faces).astype(float)
    laplacian = sparse.diags(np.asarray(adjacency.sum(1)).ravel()) - adjacency
    moved = vertices
    for stiffness in _STIFFNESSES:
        corners, shares = target.locate(moved, vertex_normals(moved, faces))
        closest = np.einsum("pc,pci->pi", shares, target.vertices[corners])
        # Parts that the other model lacks, such as the inside of the mouth, must not drag the skin round them.
        trust = 1 / (1 + ((closest - moved) ** 2).sum(1) / 0.01**2) ** 2
        system = sparse.csc_matrix(sparse.diags(trust) + stiffness * laplacian)
        moved = vertices + splu(system).solve(trust[:, None] * (closest - vertices))
    return moved
