"""The flesh layer as the solver sees it: tetrahedra in the T-pose, and how they follow the skeleton."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from fleshfit.body.model import BodyModel, ShapedBody
from fleshfit.core.surface import vertex_areas


@dataclass(frozen=True, eq=False)
class Layer:
    """Nodes `[:free_count]` are free. The rest (the inner surface, and the rims at the rigid parts) follow the body."""

    body: ShapedBody
    nodes: np.ndarray  # (nodes, 3)
    tets: np.ndarray  # (tets, 4), of positive volume, each with a free node
    free_count: int
    skin_nodes: np.ndarray  # (vertices,) the node at each skin vertex, or the nearest; -1 on the head, hands and feet
    normals: np.ndarray  # (tets, 3) the skin's unit normal over each element
    skin_weights: np.ndarray  # (nodes, joints)
    extend: Callable[[np.ndarray], np.ndarray]  # Laplacian interpolation of (vertices, ...) to (nodes, ...)
    thickness: np.ndarray  # (vertices,) as built; 0 where there is no layer
    asked_thickness: np.ndarray  # (vertices,) before the cap
    skin_shares: sparse.csr_array | None = None  # (vertices, free nodes), if some vertices lie between nodes

    @cached_property
    def pose_dirs(self) -> np.ndarray:
        """Pose blend shapes, (nodes, 3, 9 * (joints - 1))."""
        return _extended_pose_dirs(self.extend, self.body.model)

    @cached_property
    def shape_dirs(self) -> np.ndarray:
        """Shape blend shapes, (nodes, 3, components)."""
        return self.extend(self.body.model.shape_dirs)

    @cached_property
    def volumes(self) -> np.ndarray:
        return tet_volumes(self.nodes, self.tets)

    @cached_property
    def moving_vertices(self) -> np.ndarray:
        """The skin vertices whose nodes are free."""
        return np.flatnonzero((self.skin_nodes >= 0) & (self.skin_nodes < self.free_count))

    def on_skin(self, values: np.ndarray) -> np.ndarray:
        """Values at the free nodes (free nodes, ...) as values at the skin's vertices, zero where the skin is rigid."""
        if self.skin_shares is not None:
            spread = self.skin_shares @ values.reshape(len(values), -1)
            return spread.reshape(-1, *values.shape[1:]).astype(values.dtype, copy=False)
        result = np.zeros((len(self.skin_nodes), *values.shape[1:]), values.dtype)
        result[self.moving_vertices] = values[self.skin_nodes[self.moving_vertices]]
        return result

    def report(self) -> dict[str, float]:
        """The layer's size, and where and by how much the cap made it thinner than asked."""
        moving = self.moving_vertices
        areas = vertex_areas(self.body.vertices, self.body.model.faces)[moving]
        shortfall = (self.asked_thickness - self.thickness)[moving]
        return {
            "moving_tets": len(self.tets),
            "free_nodes": self.free_count,
            "layer_volume_l": 1e3 * float(self.volumes.sum()),
            "mean_thickness_mm": 1e3 * float(np.average(self.thickness[moving], weights=areas)),
            "capped_skin_percent": 100 * float(np.average(shortfall > 1e-3, weights=areas)),
            "largest_cap_cut_mm": 1e3 * float(shortfall.max()),
        }


@lru_cache(maxsize=1)
def _extended_pose_dirs(extend: Callable[[np.ndarray], np.ndarray], model: BodyModel) -> np.ndarray:
    """Layers that differ only in thickness share their extension, and so this."""
    return extend(model.pose_dirs)


def tet_volumes(nodes: np.ndarray, tets: np.ndarray) -> np.ndarray:
    a, b, c = (nodes[tets[:, corner]] - nodes[tets[:, 0]] for corner in (1, 2, 3))
    return np.einsum("ij,ij->i", np.cross(a, b), c) / 6
