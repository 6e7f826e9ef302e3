"""An even sample of a scanned surface, in which every point has a normal and stands for a patch of area."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree

NEIGHBOURS = 16
_ISOLATED = 5.0  # a stray point has this many times the room of its neighbours
_SPARSEST = 0.028  # of the scan's size: the widest spacing that still counts as a surface


@dataclass(frozen=True, eq=False)
class Cloud:
    points: np.ndarray  # (points, 3), in random order, so that the first few are a fair sample
    normals: np.ndarray  # (points, 3)
    areas: np.ndarray  # (points,)
    outward: np.ndarray  # (points,) True where the normal is known to point out of the body

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, keep: np.ndarray | slice) -> Cloud:
        return Cloud(self.points[keep], self.normals[keep], self.areas[keep], self.outward[keep])

    @property
    def spacing(self) -> float:
        """The usual distance between neighbours, over most of the area."""
        return float(np.sqrt(np.quantile(self.areas, 0.5, weights=self.areas, method="inverted_cdf")))

    def thinned(self, count: int) -> Cloud:
        """Fewer points that stand for the same area."""
        few = self[:count]
        return replace(few, areas=few.areas * (self.areas.sum() / few.areas.sum()))

    def scaled(self, factor: float) -> Cloud:
        return replace(self, points=self.points * factor, areas=self.areas * factor**2)


def diameter(points: np.ndarray) -> float:
    """The extent along the longest principal axis, a few far points apart."""
    few = points[:5000] - np.median(points[:5000], axis=0)
    distances = np.linalg.norm(few, axis=1)
    axis = np.linalg.eigh(np.cov(few[distances <= np.quantile(distances, 0.95)].T))[1][:, -1]
    return float(np.ptp(np.quantile(few @ axis, [0.01, 0.99])))


def evened(points: np.ndarray, count: int, cell: float) -> np.ndarray:
    """About `count` of the points, dropped from the most crowded cells of a grid first."""
    if len(points) <= count:
        return points
    points = points[: 10 * count]
    _, cells, crowds = np.unique(cell_keys(points, cell), return_inverse=True, return_counts=True)
    caps = np.geomspace(0.1, crowds.max(), 64)
    cap = np.interp(count, np.minimum(crowds, caps[:, None]).sum(axis=1), caps)
    rng = np.random.default_rng(0)
    return points[rng.permutation(np.flatnonzero(rng.random(len(points)) * crowds[cells] < cap))]


def averaged(cloud: Cloud, dense: np.ndarray) -> Cloud:
    """Each point moved to the mean of the `dense` points that it is nearest to, and weighted by their number.

    A least-squares fit to these is that to all the dense points, at the cost of the few.
    """
    count, spacing = len(cloud), cloud.spacing
    dense = dense[np.argsort(cell_keys(dense, 4 * spacing))]  # so that the queries stay in the cache
    owners = cKDTree(cloud.points, balanced_tree=False).query(dense, distance_upper_bound=2 * spacing)[1]
    members = np.bincount(owners, minlength=count)[:count]
    sums = np.column_stack([np.bincount(owners, column, count)[:count] for column in dense.T])
    # Each neighbourhood keeps its area, so that a densely scanned part does not outweigh the rest.
    _, cells = np.unique(cell_keys(cloud.points, 8 * spacing), return_inverse=True)
    areas = members * np.bincount(cells, cloud.areas)[cells] / np.bincount(cells, members)[cells]
    # A point that stands twice in the scan has no members the second time.
    means = np.divide(sums, members[:, None], out=cloud.points.astype(float), where=members[:, None] > 0)
    return replace(cloud, points=means, areas=areas)


def cell_keys(points: np.ndarray, cell: float) -> np.ndarray:
    """One integer for each cell of a grid."""
    index = np.clip(np.floor(points / cell), -(2**19), 2**19).astype(np.int64)
    return (index[:, 0] << 42) + (index[:, 1] << 21) + index[:, 2]


def cloud_from(points: np.ndarray, size: float) -> Cloud:
    """The points that form a surface, with normals of either sign. Normals in files are too often wrong to use."""
    tree = cKDTree(points, balanced_tree=False)
    # Asked in the tree's own order, the queries stay in the cache.
    distances, neighbours = (found[np.argsort(tree.indices)] for found in tree.query(points[tree.indices], NEIGHBOURS))
    patches = points[neighbours]
    patches -= patches.mean(axis=1, keepdims=True)
    normals = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)[1][:, :, 0]
    areas = np.pi * distances[:, -1] ** 2 / (NEIGHBOURS - 1)
    # A point's own neighbour distance is noisy; the median over its patch is not, and shows up a point off the surface.
    usual = np.median(areas[neighbours[:, 1::2]], axis=1)
    cloud = Cloud(points, normals, usual, np.zeros(len(points), bool))
    return cloud[(areas <= _ISOLATED * usual) & (usual <= max(8 * np.median(usual), (_SPARSEST * size) ** 2))]
