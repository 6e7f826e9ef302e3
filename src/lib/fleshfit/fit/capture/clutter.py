"""Setting aside what is not the person: floor, turntable, walls and stray points.

The unit is not known yet, so every length here is a share of the scan's own size.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from fleshfit.core.errors import FleshfitError
from fleshfit.fit.capture.cloud import Cloud, cell_keys, cloud_from, diameter, evened

MIN_POINTS = 500
_PROBE_POINTS = 5000
_MAX_PLANES = 8
_MIN_PLANE_SHARE = 0.03
_FLATNESS = 45  # a plane is this many times wider than it is uneven, noise included
_GAP = 0.025  # pieces closer than this belong together
_REACH = 0.1  # a piece this near the largest may be a limb whose link to it was hidden


class NoSubjectError(FleshfitError):
    """The scan shows no person."""


@dataclass(frozen=True, eq=False)
class Plane:
    normal: np.ndarray  # towards the person
    offset: float
    thickness: float  # half the depth of the slab that its noise fills
    patch: np.ndarray  # (points, 3), a sample that shows how far it extends

    def heights(self, points: np.ndarray) -> np.ndarray:
        return points @ self.normal - self.offset


@dataclass(frozen=True, eq=False)
class Cleared:
    points: np.ndarray
    planes: tuple[Plane, ...]
    rival: float  # the size of the largest object set aside, as a share of the one kept


def cleared(points: np.ndarray) -> Cleared:
    """The person's points, in the order given."""
    planes: list[Plane] = []
    while len(planes) < _MAX_PLANES:
        size = _checked_size(points)
        plane = _flat_surface(cloud_from(evened(points, _PROBE_POINTS, size / 25), size), size)
        if plane is None:
            break
        planes.append(plane)
        points = points[~_on_or_under(plane, points, size / 20)]
    points, rival = _main_object(points, _checked_size(points))
    _checked_size(points)
    return Cleared(points, tuple(planes), rival)


def _on_or_under(plane: Plane, points: np.ndarray, margin: float) -> np.ndarray:
    """The plane's own points and, unless it is a seat, what lies under it, such as a turntable's rim."""
    heights = plane.heights(points)
    below, above = np.quantile(heights[:20_000], [0.02, 0.98])
    gone = (np.abs(heights) if -below > 0.3 * above else heights) < plane.thickness
    along = np.linalg.svd(plane.normal[None])[2][1:].T
    gaps = cKDTree(plane.patch @ along).query(points[gone] @ along, distance_upper_bound=margin)[0]
    gone[gone] = np.isfinite(gaps)
    return gone


def _checked_size(points: np.ndarray) -> float:
    if len(points) < MIN_POINTS:
        raise NoSubjectError(f"no person found: only {len(points)} points are left beside flat surfaces and strays")
    if (size := diameter(points)) <= 0:
        raise NoSubjectError("no person found: the points all lie in one place")
    return size


def _flat_surface(cloud: Cloud, size: float) -> Plane | None:
    """The largest truly flat patch. A back or a belly is nearly flat too, but fades into the slabs beside it."""
    seeds = cloud[:150]
    near = np.abs(seeds.normals @ cloud.points.T - np.sum(seeds.normals * seeds.points, axis=1)[:, None]) < size / 150
    near &= np.abs(seeds.normals @ cloud.normals.T) > 0.95
    for seed in np.argsort(-near.sum(axis=1))[:9:3]:
        inside = near[seed]
        for _ in range(4):
            if inside.mean() < _MIN_PLANE_SHARE:
                break
            centre = cloud.points[inside].mean(axis=0)
            normal = np.linalg.eigh(np.cov(cloud.points[inside].T))[1][:, 0]
            heights = (cloud.points - centre) @ normal
            thickness = np.clip(5 * np.median(np.abs(heights[inside])), size / 1000, size / 100)
            parallel = np.abs(cloud.normals @ normal) > 0.9
            inside = parallel & (np.abs(heights) < thickness)
        else:
            beside = parallel & ~inside & (np.abs(heights) < 3 * thickness)
            unevenness = np.median(np.abs(heights[inside]))
            breadth = np.sqrt(np.linalg.eigvalsh(np.cov(cloud.points[inside].T))[1])
            if beside.sum() < 0.25 * inside.sum() and breadth > max(size / 25, _FLATNESS * unevenness):
                normal = normal * (1 if np.quantile(heights, [0.01, 0.99]).sum() >= 0 else -1)
                return Plane(normal, float(centre @ normal), float(thickness), cloud.points[inside])
    return None


def _main_object(points: np.ndarray, size: float) -> tuple[np.ndarray, float]:
    _, first, cells, crowds = np.unique(
        cell_keys(points, _GAP * size / 2), return_index=True, return_inverse=True, return_counts=True
    )
    marks = points[first]
    links = cKDTree(marks).query_pairs(_GAP * size, output_type="ndarray")
    _, labels = connected_components(coo_matrix((np.ones(len(links)), links.T), (len(marks),) * 2), directed=False)
    # Size is the number of cells filled, so that a dense head does not outweigh the trunk; thin haze counts for little.
    sizes = np.bincount(labels, np.minimum(crowds / np.median(crowds[cells]) * 4, 1))
    main = labels == sizes.argmax()
    gaps = np.full(len(sizes), np.inf)
    np.minimum.at(gaps, labels, cKDTree(marks[main]).query(marks, distance_upper_bound=_REACH * size)[0])
    kept = np.isfinite(gaps) & ((sizes > 0.002 * sizes.max()) | (gaps < 2 * _GAP * size))
    return points[kept[labels][cells]], float(sizes[~kept].max(initial=0) / sizes[kept].sum())
