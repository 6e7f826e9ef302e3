"""A cut through the layer. It is made in the T-pose, so its surfaces stay in the same flesh as the body moves."""

from dataclasses import dataclass

import igl
import numpy as np

from fleshfit.flesh.layer.mesh import Layer

CUT_AXES = {"side": 0, "level": 1, "front": 2}
# By the number of corners kept, counted from the deepest: the edges that a tetrahedron's triangles join.
_TET_CUTS = {
    1: [[(0, 1), (0, 2), (0, 3)]],
    2: [[(0, 2), (0, 3), (1, 3)], [(0, 2), (1, 3), (1, 2)]],
    3: [[(0, 3), (1, 3), (2, 3)]],
}
# The same for what is left of a triangle, whose odd corner comes first. (a, a) is the corner itself.
_TRIANGLE_CUTS = {
    1: [[(0, 0), (0, 1), (0, 2)]],
    2: [[(0, 1), (1, 1), (2, 2)], [(0, 1), (2, 2), (0, 2)]],
    3: [[(0, 0), (1, 1), (2, 2)]],
}


@dataclass(frozen=True)
class Cut:
    """Takes away all that lies past `position`: to the body's left, above, or in front."""

    direction: str  # of CUT_AXES
    position: float

    def heights(self, points: np.ndarray) -> np.ndarray:
        return points[..., CUT_AXES[self.direction]] - self.position


@dataclass(frozen=True, eq=False)
class Patch:
    """Triangles whose corners lie on the edges of another mesh."""

    ends: np.ndarray  # (corners, 2) vertices of that mesh
    shares: np.ndarray  # (corners,) of the second
    faces: np.ndarray

    def carry(self, values: np.ndarray) -> np.ndarray:
        """Positions or colours (vertices, k) of the other mesh, at the corners."""
        first, second = values[self.ends[:, 0]], values[self.ends[:, 1]]
        return first + self.shares[:, None] * (second - first)


@dataclass(frozen=True, eq=False)
class Section:
    skin: Patch  # on the skin's vertices
    face: Patch  # on the layer's nodes
    inner: Patch  # on the layer's nodes: the surface that follows the skeleton

    @classmethod
    def of(cls, layer: Layer, cut: Cut) -> Section:
        heights, boundary = cut.heights(layer.nodes), igl.boundary_facets(layer.tets)[0]
        return cls(
            clipped(layer.body.model.faces, cut.heights(layer.body.vertices)),
            sliced(layer.tets, heights),
            clipped(boundary[(boundary >= layer.free_count).all(axis=1)], heights),
        )


def sliced(tets: np.ndarray, heights: np.ndarray) -> Patch:
    """Where the heights pass zero inside the tetrahedra."""
    return _patch(np.take_along_axis(tets, heights[tets].argsort(axis=1), axis=1), heights, _TET_CUTS)


def clipped(faces: np.ndarray, heights: np.ndarray) -> Patch:
    """The part of a surface whose heights are below zero, wound as before."""
    kept = heights[faces] < 0
    odd = np.where(kept.sum(axis=1) == 1, kept.argmax(axis=1), kept.argmin(axis=1))
    return _patch(np.take_along_axis(faces, (odd[:, None] + np.arange(3)) % 3, axis=1), heights, _TRIANGLE_CUTS)


def _patch(cells: np.ndarray, heights: np.ndarray, cuts: dict[int, list[list[tuple[int, int]]]]) -> Patch:
    counts = (heights[cells] < 0).sum(axis=1)
    edges = np.sort(np.vstack([cells[counts == kept][:, cuts[kept]].reshape(-1, 2) for kept in cuts]).astype(np.int64))
    keys, faces = np.unique(edges @ [len(heights), 1], return_inverse=True)
    ends = np.column_stack(np.divmod(keys, len(heights)))
    first, second = heights[ends].T
    shares = np.divide(first, first - second, out=np.zeros(len(ends)), where=first != second)
    return Patch(ends, shares, faces.reshape(-1, 3))
