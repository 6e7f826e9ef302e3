"""The part of a model's skin that carries flesh, and which of its vertices get a column.

Columns under fine detail, such as a nipple's 2 mm triangles, would be needles, which cost the solver several times its
usual work. So short edges are collapsed, once for each model. No vertex moves: those that lose their column take the
displacement of the triangle that replaces them.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import igl
import numpy as np
from scipy import sparse

from fleshfit.body.model import BodyModel
from fleshfit.body.skeleton import BODY_PARENTS, JOINT_INDEX
from fleshfit.flesh.layer.linear import unit

RIGID_JOINTS = ("head", "left_wrist", "right_wrist", "left_ankle", "right_ankle", "left_foot", "right_foot")
_MIDLINE = 1e-4
_MIN_ROUNDNESS = 0.2

Face = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Patch:
    vertices: np.ndarray  # (columns,) the skin vertex of each
    faces: np.ndarray  # (faces, 3) of columns
    rigid: np.ndarray  # (columns,) the rings round the neck, wrists and ankles
    to_skin: sparse.csr_array  # (skin vertices, columns) barycentric; rows on the head, hands and feet are empty


@lru_cache(maxsize=8)
def soft_patch(model: BodyModel, min_edge_share: float) -> Patch:
    """The trunk and limbs, without edges shorter than `min_edge_share` of their distance to the bone."""
    template = model.shaped()
    rigid = model.body_weights[:, [JOINT_INDEX[name] for name in RIGID_JOINTS]].sum(axis=1) >= 0.5
    covered, faces = np.unique(model.faces[~rigid[model.faces].all(axis=1)], return_inverse=True)
    points, faces = template.vertices[covered], faces.reshape(-1, 3)
    shortest = min_edge_share * nearest_bone(points, template.joints)[1] * ~rigid[covered]
    kept, faces = np.unique(_collapsed(points, faces, shortest), return_inverse=True)
    faces = faces.reshape(-1, 3)

    lost = np.setdiff1d(np.arange(len(points)), kept)
    to_skin = sparse.csr_array((np.ones(len(kept)), (covered[kept], np.arange(len(kept)))), (len(rigid), len(kept)))
    if len(lost):
        _, under, nearest = igl.point_mesh_squared_distance(points[lost], points[kept], faces)
        shares = igl.barycentric_coordinates(nearest, *(points[kept[corner]] for corner in faces[under].T))
        to_skin += sparse.csr_array((shares.ravel(), (covered[lost].repeat(3), faces[under].ravel())), to_skin.shape)
    return Patch(covered[kept], faces, rigid[covered[kept]], to_skin)


def nearest_bone(points: np.ndarray, joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The direction to the nearest bones, blended where two are about as near, and the distance."""
    starts = joints[list(BODY_PARENTS[1:])]
    bones = joints[1 : len(BODY_PARENTS)] - starts
    offsets = starts - points[:, None]
    along = np.clip(-np.einsum("pbi,bi->pb", offsets, bones) / np.maximum((bones**2).sum(axis=1), 1e-12), 0, 1)
    offsets += along[..., None] * bones
    distances = np.sqrt(np.einsum("pbi,pbi->pb", offsets, offsets) + 1e-12)
    nearest = distances.min(axis=1)
    return unit(np.einsum("pb,pbi->pi", (nearest[:, None] / distances) ** 8, offsets)), nearest


def _collapsed(points: np.ndarray, faces: np.ndarray, shortest: np.ndarray) -> np.ndarray:
    """The faces after merging vertices into neighbours nearer than `shortest`, the closest pairs first."""
    places = points.tolist()
    fans: dict[int, set[Face]] = defaultdict(set)
    for face in map(tuple, faces.tolist()):
        for vertex in face:
            fans[vertex].add(face)
    for _ in range(2):  # a collapse makes new edges, which may be short too
        edges = igl.edges(faces)
        lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
        short = np.flatnonzero(lengths < shortest[edges].min(axis=1))
        for a, b in edges[short[np.argsort(lengths[short], kind="stable")]].tolist():
            # An edge inside the patch has two faces, and its ends must share no neighbour but their two tips.
            if len(fans[a] & fans[b]) != 2 or len(set().union(*fans[a]) & set().union(*fans[b])) != 4:
                continue
            roundness, gone, stays = max((_roundness(places, fans[u], u, v), u, v) for u, v in ((a, b), (b, a)))
            if roundness > _MIN_ROUNDNESS:
                _merge(fans, gone, stays)
        faces = np.array(sorted(set().union(*fans.values())))
    return faces


def _merge(fans: dict[int, set[Face]], gone: int, stays: int) -> None:
    for face in list(fans[gone]):
        for vertex in face:
            fans[vertex].remove(face)
        if stays not in face:
            moved = tuple(stays if vertex == gone else vertex for vertex in face)
            for vertex in moved:
                fans[vertex].add(moved)


def _roundness(places: list[list[float]], fan: set[Face], gone: int, stays: int) -> float:
    """The worst new triangle, seen along the fan's normal: 1 if equilateral, negative if turned over."""
    if abs(places[gone][0]) < _MIDLINE < abs(places[stays][0]):
        return -1.0  # the midline stays, so that the two halves stay alike
    normal = [sum(parts) for parts in zip(*(_area(*(places[v] for v in face)) for face in fan), strict=True)]
    worst = 1.0
    for face in fan:
        if stays not in face:
            a, b, c = (places[stays if vertex == gone else vertex] for vertex in face)
            seen = sum(x * y for x, y in zip(_area(a, b, c), normal, strict=True)) / math.hypot(*normal, 1e-20)
            worst = min(worst, 12**0.5 * seen / (math.dist(a, b) ** 2 + math.dist(b, c) ** 2 + math.dist(c, a) ** 2))
    return worst


def _area(a: list[float], b: list[float], c: list[float]) -> tuple[float, float, float]:
    """Twice the area vector. NumPy is ten times slower on single triangles."""
    ux, uy, uz, vx, vy, vz = b[0] - a[0], b[1] - a[1], b[2] - a[2], c[0] - a[0], c[1] - a[1], c[2] - a[2]
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
