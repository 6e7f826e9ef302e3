"""The three ways to read a mesh: along a line of points, round or across a plane cut, and by volume."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Union

import numpy as np

from fleshfit.body.landmarks import SkinPoints
from fleshfit.measure import kernels


class Reading(NamedTuple):
    """A value and its gradient: moving vertex `vertex_ids[n]` by d changes the value by `gradient[n] · d`."""

    value: float
    vertex_ids: np.ndarray  # (n,), with repeats
    gradient: np.ndarray  # (n, 3)

    def times(self, factor: float) -> Reading:
        return Reading(factor * self.value, self.vertex_ids, factor * self.gradient)


@dataclass(frozen=True, eq=False)
class Line:
    points: SkinPoints
    axes: np.ndarray  # (3,), one on each axis that counts and zero on the others

    @property
    def support(self) -> np.ndarray:
        return self.points.vertex_ids.ravel()

    def read(self, vertices: np.ndarray) -> Reading:
        value, gradient = kernels.path_length(vertices, self.points.vertex_ids, self.points.weights, self.axes)
        return Reading(value, self.support, gradient)

    def trace(self, vertices: np.ndarray) -> np.ndarray:
        return self.points.positions(vertices)


@dataclass(frozen=True, eq=False)
class Cut:
    """A plane cut through the given edges alone, so that no other part of the body can get into it."""

    edges: np.ndarray  # (edges, 2)
    frame: np.ndarray  # (3, 3): two axes in the plane, then its normal
    anchors: np.ndarray  # the plane passes through Σ weights · vertices[anchors]
    weights: np.ndarray
    girth: bool  # the convex hull's perimeter, as a taut tape reads; otherwise the extent along the first axis

    @classmethod
    def through(cls, points: SkinPoints, edges: np.ndarray, normal: np.ndarray, along: np.ndarray | None = None) -> Cut:
        """The girth, or the extent `along` a direction, at the mean of `points`."""
        first = np.eye(3)[np.abs(normal).argmin()] if along is None else along
        first = first - (first @ normal) * normal
        first = first / np.linalg.norm(first)
        frame = np.array([first, np.cross(normal, first), normal])
        return cls(edges, frame, points.vertex_ids.ravel(), points.weights.ravel() / len(points.weights), along is None)

    @property
    def support(self) -> np.ndarray:
        return np.concatenate([self.edges.ravel(), self.anchors])

    def read(self, vertices: np.ndarray) -> Reading:
        return Reading(*kernels.section(vertices, self.edges, self.frame, self.anchors, self.weights, self.girth)[:3])

    def trace(self, vertices: np.ndarray) -> np.ndarray:
        touched = kernels.section(vertices, self.edges, self.frame, self.anchors, self.weights, self.girth)[3]
        return np.vstack([touched, touched[:1]]) if self.girth else touched


@dataclass(frozen=True, eq=False)
class Volume:
    faces: np.ndarray  # a closed surface
    support: np.ndarray  # every vertex

    @classmethod
    def inside(cls, faces: np.ndarray, vertex_count: int) -> Volume:
        """Openings, such as SMPL-X's mouth and eyes, are closed by a cone to one vertex on their rims."""
        start, end = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
        rim = ~np.isin(end * vertex_count + start, start * vertex_count + end, assume_unique=True)
        caps = np.column_stack([end[rim], start[rim], np.repeat(start[rim][:1], rim.sum())])
        return cls(np.vstack([faces, caps]).astype(np.uint32), np.arange(vertex_count))

    def read(self, vertices: np.ndarray) -> Reading:
        value, gradient = kernels.volume(vertices, self.faces)
        return Reading(value, self.support, gradient)

    def trace(self, vertices: np.ndarray) -> np.ndarray:
        return np.empty((0, 3))


Gauge = Union[Line, Cut, Volume]


def edges_of(faces: np.ndarray) -> np.ndarray:
    """Each edge once, unsigned so that the kernels need not test for negative indices."""
    pairs = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2), axis=1).astype(np.int64)
    keys = np.unique(pairs[:, 0] << 32 | pairs[:, 1])
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.uint32)
