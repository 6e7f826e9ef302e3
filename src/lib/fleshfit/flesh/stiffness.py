"""A positive semi-definite stand-in for the elastic Hessian, in 3 x 3 blocks, for the preconditioner.

It is the Gauss-Newton part of the Hessian, with the isotropic term taken at the mean τ. At rest and for an isotropic
material it is exact. It sets the speed of convergence only, never the result.
"""

import numpy as np

from fleshfit.flesh import fung
from fleshfit.flesh.elements import PAIRS, Elements
from fleshfit.flesh.triples import HALF, ONE, TWO, ZERO, add_to, kernel, minus, mix, read, times, write

_THREE, _SIX = np.float32([3, 6])


class BlockPattern:
    """The lower triangle in compressed rows. Each row ends with its diagonal block."""

    def __init__(self, elements: Elements) -> None:
        count = elements.count
        first, second = (elements.tets[:, corner] for corner in PAIRS)
        rows, columns = np.maximum(first, second), np.minimum(first, second)
        free = rows < count
        keys, slots = np.unique((rows * count + columns)[free], return_inverse=True)
        self.starts = np.searchsorted(keys, np.arange(count + 1) * count).astype(np.uint32)
        self.columns = (keys % count).astype(np.uint32)
        self.diagonal = self.starts[1:] - 1
        self.slots = np.zeros(rows.shape, np.uint32)
        self.slots[free] = slots


def stiffness_blocks(elements: Elements, pattern: BlockPattern, u: np.ndarray) -> np.ndarray:
    """(blocks, 3, 3), for a packed displacement."""
    blocks = np.zeros((len(pattern.columns), 3, 3), np.float32)
    _assemble(elements.blocks, elements.corners, pattern.slots, 3 * elements.count, u, blocks.ravel())
    return blocks


@kernel
def _assemble(
    blocks: np.ndarray, corners: np.ndarray, slots: np.ndarray, size: int, u: np.ndarray, out: np.ndarray
) -> None:
    work = np.empty(48, np.float32)  # for each corner: its shape gradient g, F g, ∂σ/∂u / 2 and ∂J/∂u
    for tet in range(len(slots)):
        block, lane = divmod(tet, fung.LANES)
        data, nodes = blocks[block], corners[block, 4 * lane : 4 * lane + 4]
        origin = read(u, nodes[0])
        edges = minus(read(u, nodes[1]), origin), minus(read(u, nodes[2]), origin), minus(read(u, nodes[3]), origin)
        H, g, normal, constants = fung.read_element(data, lane, edges)
        mu, lam, alpha, tau_normal, tau_tangent, tau_sliding = constants
        F, cofactor, swelling = fung.kinematics(H)
        sigma, tau_E = fung.weighted_strain(H, normal, constants)
        _, slope = fung.saturating(alpha * sigma)
        volume = data[fung.VOLUME + lane]
        shear = volume * mu * slope * (tau_normal + tau_tangent + _SIX * tau_sliding) / (TWO + _SIX)
        stiffening = volume * TWO * TWO * mu * slope * alpha
        bulk = volume * (lam + _SIX * fung.CRUSH_MODULUS * max(ZERO, -HALF - swelling))
        for corner, gradient in enumerate((minus(mix(-ONE, g[0], -ONE, g[1]), g[2]), g[0], g[1], g[2])):
            write(work, 12 * corner, gradient)
            write(work, 12 * corner + 3, times(F, gradient))
            write(work, 12 * corner + 6, times(F, times(tau_E, gradient)))
            write(work, 12 * corner + 9, times(cofactor, gradient))
        left = (  # F Fᵀ
            times(F, (F[0][0], F[1][0], F[2][0])),
            times(F, (F[0][1], F[1][1], F[2][1])),
            times(F, (F[0][2], F[1][2], F[2][2])),
        )
        for first in range(4):
            for second in range(first + 1):
                if max(nodes[first], nodes[second]) >= size:
                    continue
                a, b = (12 * first, 12 * second) if nodes[first] > nodes[second] else (12 * second, 12 * first)
                overlap = shear * (work[a] * work[b] + work[a + 1] * work[b + 1] + work[a + 2] * work[b + 2])
                at = 9 * slots[tet, first * (first + 1) // 2 + second]
                for row in range(3):
                    isotropic = mix(overlap, left[row], shear * work[b + 3 + row], read(work, a + 3))
                    strain, swell = stiffening * work[a + 6 + row], bulk * work[a + 9 + row]
                    outer = mix(strain, read(work, b + 6), swell, read(work, b + 9))
                    add_to(out, at + 3 * row, mix(ONE, isotropic, ONE, outer))
