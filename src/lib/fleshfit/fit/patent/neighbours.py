"""Farthest-point sampling and nearest distances, from PyTorch3D as in the patent or from a k-d tree."""

from __future__ import annotations

import numba
import numpy as np
import torch
from scipy.spatial import cKDTree

from fleshfit.core.arrays import to_numpy

_BLOCK = 256


class Pytorch3dCloud:
    """A cloud thinned to `count` points, and its distances to a moving set of vertices."""

    def __init__(self, points: torch.Tensor, count: int) -> None:
        from pytorch3d.ops import sample_farthest_points

        self.points = sample_farthest_points(points[None], K=min(count, len(points)))[0][0]

    def squared_distances(self, vertices: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From each point to its nearest vertex, and from each vertex to its nearest point."""
        from pytorch3d.ops import knn_points

        points, vertices = self.points[None], vertices[None]
        return knn_points(points, vertices).dists[0, :, 0], knn_points(vertices, points).dists[0, :, 0]


class KdTreeCloud:
    """The same values and gradients. The search runs on the CPU, outside the gradient."""

    def __init__(self, points: torch.Tensor, count: int) -> None:
        self.points = points[farthest_points(to_numpy(points), count)]
        self._tree = cKDTree(to_numpy(self.points), compact_nodes=False, balanced_tree=False)

    def squared_distances(self, vertices: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        moved = to_numpy(vertices)
        nearest_vertex = cKDTree(moved, compact_nodes=False, balanced_tree=False).query(self._tree.data)[1]
        nearest_point = self._tree.query(moved)[1]
        chosen = vertices.index_select(0, torch.as_tensor(nearest_vertex, device=vertices.device))
        return (self.points - chosen).square().sum(1), (vertices - self.points[nearest_point]).square().sum(1)


CLOUDS: dict[str, type[KdTreeCloud | Pytorch3dCloud]] = {"kdtree": KdTreeCloud, "pytorch3d": Pytorch3dCloud}


def farthest_points(points: np.ndarray, count: int) -> np.ndarray:
    """Indices of up to `count` points: the first, and then always the one farthest from those before."""
    order = cKDTree(points, _BLOCK, compact_nodes=False).indices
    return order[_farthest_in_blocks(points[order], int(order.argmin()), min(count, len(points)))]


@numba.njit(cache=True)
def _farthest_in_blocks(points: np.ndarray, first: int, count: int) -> np.ndarray:
    """Points come in tree order, so a block of them is compact, and a new pick can shorten distances in few blocks."""
    blocks = (len(points) + _BLOCK - 1) // _BLOCK
    low, high = np.full((blocks, 3), np.inf), np.full((blocks, 3), -np.inf)
    for i in range(len(points)):
        for axis in range(3):
            low[i // _BLOCK, axis] = min(low[i // _BLOCK, axis], points[i, axis])
            high[i // _BLOCK, axis] = max(high[i // _BLOCK, axis], points[i, axis])
    squared, block_most = np.full(len(points), np.inf, points.dtype), np.full(blocks, np.inf)
    block_farthest, picks = np.zeros(blocks, np.int64), np.full(count, first)
    for pick in range(1, count):
        x, y, z = points[picks[pick - 1]]
        for block in range(blocks):
            gap_x = max(low[block, 0] - x, x - high[block, 0], 0.0)
            gap_y = max(low[block, 1] - y, y - high[block, 1], 0.0)
            gap_z = max(low[block, 2] - z, z - high[block, 2], 0.0)
            if gap_x**2 + gap_y**2 + gap_z**2 >= block_most[block]:
                continue
            block_most[block] = -1.0
            for i in range(block * _BLOCK, min((block + 1) * _BLOCK, len(points))):
                squared[i] = min(
                    squared[i], (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2 + (points[i, 2] - z) ** 2
                )
                if squared[i] > block_most[block]:
                    block_most[block], block_farthest[block] = squared[i], i
        picks[pick] = block_farthest[block_most.argmax()]
    return picks
