"""How the virtual work λ·∇W(u) = Σ V P(H) : Λ of each element changes with its material and its shape.

H and Λ are the gradients of u and λ. If the rest positions move by a field of gradient Z, the work changes by

    V Z : ((P : Λ) I − Λᵀ P − Hᵀ P′)        P′ = ∂P/∂H : Λ

Every derivative of the stress P is a difference of `fung.energy_and_stress`, so the energy stays written once.
"""

from collections.abc import Sequence

import numpy as np

from fleshfit.flesh import fung
from fleshfit.flesh.elements import Elements, shape_gradients
from fleshfit.flesh.fung import LANES
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.flesh.triples import ONE, ZERO, dots, inlined, kernel, minus, mix, read, read_matrix, write, write_matrix

_STRAIN_STEP, _TINY = np.float32(3e-4), np.float32(1e-30)
_MATRIX = 9 * LANES


class ElementSlopes:
    """Sums over time steps, for the material of `elements` and for others close to it."""

    def __init__(self, layer: Layer, elements: Elements, others: Sequence[Material]) -> None:
        self._layer, self._elements = layer, elements
        self._others = np.stack([Elements(layer, material).blocks for material in others], axis=1)
        self._sums = np.zeros((len(elements.blocks), (9 + len(others)) * LANES), np.float32)

    def add(self, u: np.ndarray, adjoint: np.ndarray) -> None:
        """Both packed."""
        _add(self._elements.blocks, self._others, self._elements.corners, u, adjoint, self._sums)

    def by_material(self) -> np.ndarray:
        """The change in work under each of the other materials, (tets, others)."""
        return self._by_tet()[:, 9:]

    def by_node(self) -> np.ndarray:
        """The work's gradient in the rest positions, (nodes, 3)."""
        layer = self._layer
        corners = shape_gradients(layer) @ self._by_tet()[:, :9].reshape(-1, 3, 3)
        result = np.zeros_like(layer.nodes)
        np.add.at(result, layer.tets, np.concatenate([-corners.sum(axis=1, keepdims=True), corners], axis=1))
        return result

    def _by_tet(self) -> np.ndarray:
        rows = self._sums.reshape(len(self._sums), -1, LANES).transpose(0, 2, 1).reshape(len(self._sums) * LANES, -1)
        return rows[np.argsort(self._elements.tet_order)] * self._layer.volumes[:, None]


@kernel
def _add(
    blocks: np.ndarray, others: np.ndarray, corners: np.ndarray, u: np.ndarray, adjoint: np.ndarray, sums: np.ndarray
) -> None:
    H, L = np.empty(_MATRIX, np.float32), np.empty(_MATRIX, np.float32)
    P, other, nudged = np.empty_like(H), np.empty_like(H), np.empty_like(H)
    work, steps = np.empty(LANES, np.float32), np.empty(LANES, np.float32)
    for block in range(len(blocks)):
        data, out = blocks[block], sums[block]
        _gradients(data, corners[block], u, H)
        _gradients(data, corners[block], adjoint, L)
        _stresses(data, H, P)
        for case in range(others.shape[1]):
            _stresses(others[block, case], H, other)
            for i in range(_MATRIX):
                other[i] -= P[i]
            for lane in range(LANES):
                out[_MATRIX + case * LANES + lane] += _contracted(other, L, lane)
        for lane in range(LANES):
            work[lane], steps[lane] = _contracted(P, L, lane), _STRAIN_STEP / np.sqrt(_contracted(L, L, lane) + _TINY)
        for i in range(_MATRIX):
            nudged[i] = H[i] + steps[i % LANES] * L[i]
        _stresses(data, nudged, other)
        for column in range(3):
            for lane in range(LANES):
                at = 3 * LANES * column + lane
                stress = read(P, at, LANES)
                change = dots(read_matrix(H, lane, LANES), minus(read(other, at, LANES), stress))
                total = mix(ONE, dots(read_matrix(L, lane, LANES), stress), ONE / steps[lane], change)
                write(out, at, minus(read(out, at, LANES), total), LANES)
            for lane in range(LANES):
                out[4 * LANES * column + lane] += work[lane]


@kernel
def _gradients(data: np.ndarray, nodes: np.ndarray, vector: np.ndarray, out: np.ndarray) -> None:
    fung.gather_edges(vector, nodes, out)
    for lane in range(LANES):
        write_matrix(out, lane, fung.read_element(data, lane, read_matrix(out, lane, LANES))[0], LANES)


@kernel
def _stresses(data: np.ndarray, gradients: np.ndarray, out: np.ndarray) -> None:
    for lane in range(LANES):
        H = read_matrix(gradients, lane, LANES)
        _, _, normal, constants = fung.read_element(data, lane, H)
        write_matrix(out, lane, fung.energy_and_stress(H, normal, constants)[1], LANES)


@inlined
def _contracted(a: np.ndarray, b: np.ndarray, lane: int) -> float:
    total = ZERO
    for entry in range(9):
        total += a[entry * LANES + lane] * b[entry * LANES + lane]
    return total
