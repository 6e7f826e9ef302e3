"""An even sample of a scan's surface."""

import numpy as np

from fleshfit.core.surface import face_area_vectors
from fleshfit.scan.reading import Scan

_FACES_PER_POINT = 4


def surface_points(scan: Scan, count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray | None]:
    """Points and normals: `count` drawn by area from a mesh, or up to `count` of a cloud's own."""
    rng = np.random.default_rng(seed)
    if scan.faces is not None:
        # A dense mesh is thinned first, so the cost follows `count` and not the file.
        faces = scan.faces[random_subset(len(scan.faces), _FACES_PER_POINT * count, rng)]
        vectors = face_area_vectors(scan.points, faces)
        areas = np.linalg.norm(vectors, axis=1)
        if areas.sum() > 0:
            chosen = np.searchsorted(np.cumsum(areas), (np.arange(count) + 0.5) * (areas.sum() / count))
            weights = rng.dirichlet(np.ones(3), count)
            return np.einsum("pc,pci->pi", weights, scan.points[faces[chosen]]), vectors[chosen] / areas[chosen, None]
    chosen = random_subset(len(scan.points), count, rng)
    return scan.points[chosen], None if scan.normals is None else scan.normals[chosen]


def random_subset(size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` of the indices below `size`, in order."""
    return np.arange(size) if size <= count else np.sort(rng.choice(size, count, replace=False, shuffle=False))
