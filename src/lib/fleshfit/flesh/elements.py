"""Linear tetrahedra: their shape gradients and lumped masses, and their packing for the compiled kernels."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from fleshfit.flesh import fung
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Field, Material

# The ten pairs of corners that a symmetric element matrix has.
PAIRS = np.tril_indices(4)


def shape_gradients(layer: Layer) -> np.ndarray:
    """(tets, 3, 3): row a is the gradient of the shape function of corner a + 1."""
    edges = layer.nodes[layer.tets[:, 1:]] - layer.nodes[layer.tets[:, :1]]
    return np.cross(edges[:, [1, 2, 0]], edges[:, [2, 0, 1]]) / (6 * layer.volumes[:, None, None])


def lumped(layer: Layer, density: Field) -> np.ndarray:
    """The integral of a quantity per volume, with a quarter of each element's given to each of its free nodes."""
    shares = np.repeat(density * layer.volumes / 4, 4)
    return np.bincount(layer.tets.ravel(), shares, len(layer.nodes))[: layer.free_count]


def at_nodes(layer: Layer, values: Field) -> np.ndarray:
    """The mean over the elements round each free node."""
    return lumped(layer, values) / lumped(layer, 1.0)


def on_all_nodes(layer: Layer, displacement: np.ndarray) -> np.ndarray:
    return np.pad(displacement, [(0, len(layer.nodes) - layer.free_count), (0, 0)])


def displacement_gradients(layer: Layer, displacement: np.ndarray) -> np.ndarray:
    """H = F − I, (tets, 3, 3), for a displacement of the free nodes."""
    corners = on_all_nodes(layer, displacement)[layer.tets]
    return (corners[:, 1:] - corners[:, :1]).transpose(0, 2, 1) @ shape_gradients(layer)


class Elements:
    """The layer renumbered so that neighbours lie close in memory, in blocks of `fung.LANES` elements.

    A packed vector is flat: the free nodes in `order`, then four zero nodes that stand for all the bound ones.
    """

    def __init__(self, layer: Layer, material: Material, dtype: type = np.float32) -> None:
        count = self.count = layer.free_count
        self.dtype = dtype
        first, second = (layer.tets[:, corner].ravel() for corner in PAIRS)
        free = (first < count) & (second < count)
        graph = coo_array((np.ones(free.sum(), bool), (first[free], second[free])), (count, count))
        self.order = reverse_cuthill_mckee(graph.tocsr()).astype(np.intp)
        self.rank = np.argsort(self.order)
        tets = np.where(layer.tets < count, self.rank[np.minimum(layer.tets, count - 1)], count + np.arange(4))
        # Those with most free corners come first, so that a block's first element tells which corners it can skip.
        self.tet_order = np.lexsort([tets.min(axis=1), (tets >= count).sum(axis=1)])
        # With its corners in rising order, an element's bound nodes come last and its blocks below the diagonal.
        rising = np.argsort(tets, axis=1)
        self.tets = np.take_along_axis(tets, rising, axis=1)[self.tet_order]
        gradients = shape_gradients(layer)
        gradients = np.concatenate([-gradients.sum(axis=1, keepdims=True), gradients], axis=1)
        gradients = np.take_along_axis(gradients, rising[:, 1:, None], axis=1)
        padding = np.tile(count + np.arange(4), (-len(tets) % fung.LANES, 1))
        self.corners = (3 * np.vstack([self.tets, padding])).astype(np.uint32).reshape(-1, 4 * fung.LANES)
        self.blocks: np.ndarray = np.zeros((len(self.corners), fung.BLOCK), dtype)
        self._fill(0, *gradients.reshape(-1, 9).T, *layer.normals.T)
        self._fill(fung.VOLUME, layer.volumes)
        self.set_material(material)

    def set_material(self, material: Material) -> None:
        self._fill(fung.CONSTANTS, *material.constants(), padding=1.0)

    def pack(self, values: np.ndarray) -> np.ndarray:
        packed: np.ndarray = np.zeros((self.count + 4, *values.shape[1:]), self.dtype)
        packed[: self.count] = values.take(self.order, axis=0)
        return packed.ravel()

    def unpack(self, packed: np.ndarray) -> np.ndarray:
        return packed.reshape(-1, 3).take(self.rank, axis=0)

    def energy_and_gradient(self, displacement: np.ndarray) -> tuple[float, np.ndarray]:
        """W and ∇W, (free nodes, 3), in the layer's own numbering."""
        u = self.pack(displacement)
        gradient = np.zeros_like(u)
        energy, _ = fung.add_elastic_gradient(self.blocks, self.corners, u, gradient)
        return energy, self.unpack(gradient)

    def _fill(self, start: int, *rows: Field, padding: float = 0.0) -> None:
        for at, row in zip(range(start, fung.BLOCK, fung.LANES), rows, strict=False):
            padded = np.full(len(self.blocks) * fung.LANES, padding)
            padded[: len(self.tets)] = np.broadcast_to(row, len(self.tets))[self.tet_order]
            self.blocks[:, at : at + fung.LANES] = padded.reshape(-1, fung.LANES)
