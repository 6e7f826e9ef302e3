"""A positive semi-definite stand-in for the elastic Hessian, in 3 x 3 blocks, for the preconditioner.

It is the Gauss-Newton part of the Hessian, with the isotropic term taken at the mean τ. At rest and for an isotropic
material it is exact. It sets the speed of convergence only, never the result.
"""

import numpy as np

from fleshfit.flesh import fung
from fleshfit.flesh.elements import PAIRS, Elements
from fleshfit.flesh.fung import LANES
from fleshfit.flesh.prefetch import prefetch
from fleshfit.flesh.triples import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Matrix,
    Vector,
    dot,
    inlined,
    kernel,
    minus,
    mix,
    read,
    read_matrix,
    times,
    write,
)

_SIX, _EIGHT = np.array([6, 8], np.float32)
_CORNER = 12 * LANES  # for each corner of a block's elements: the shape gradient g, F g, ∂σ/∂u / 2 and ∂J/∂u
_LEFT, _MODULI = 4 * _CORNER, 4 * _CORNER + 9 * LANES


class BlockPattern:
    """The lower triangle in compressed rows. Each row ends with its diagonal block."""

    def __init__(self, elements: Elements) -> None:
        count = elements.count
        rows, columns = (elements.tets[:, corner] for corner in PAIRS)
        free = rows < count
        keys, slots = np.unique((rows * count + columns)[free], return_inverse=True)
        self.starts = np.searchsorted(keys, np.arange(count + 1) * count).astype(np.uint32)
        self.columns = (keys % count).astype(np.uint32)
        self.diagonal = self.starts[1:] - 1
        self.slots = np.zeros(rows.shape, np.uint32)
        self.slots[free] = slots
        self.free_pairs = free.sum(axis=1).astype(np.uint8)


def stiffness_blocks(elements: Elements, pattern: BlockPattern, u: np.ndarray) -> np.ndarray:
    """(blocks, 3, 3), for a packed displacement."""
    blocks = np.zeros((len(pattern.columns), 3, 3), np.float32)
    _assemble(elements.blocks, elements.corners, pattern.slots, pattern.free_pairs, u, blocks.ravel())
    return blocks


@kernel
def _assemble(
    blocks: np.ndarray, corners: np.ndarray, slots: np.ndarray, free_pairs: np.ndarray, u: np.ndarray, out: np.ndarray
) -> None:
    work, pairs = np.empty(_MODULI + 3 * LANES, np.float32), np.empty((10, 9 * LANES), np.float32)
    for block in range(len(blocks)):
        fung.gather_edges(u, corners[block], work)
        _prepare(blocks[block], work)
        for a in range(fung.free_corners(u, corners[block])):
            for b in range(a + 1):
                _couple(work[a * _CORNER :], work[b * _CORNER :], work[_LEFT:], pairs[a * (a + 1) // 2 + b])
        for lane in range(min(LANES, len(slots) - block * LANES)):
            tet = block * LANES + lane
            fung.prefetch_block(blocks, corners, block + 1, lane)
            prefetch(slots, 10 * (tet + LANES))
            for pair in range(free_pairs[tet]):
                at = 9 * slots[tet, pair]
                for entry in range(9):
                    out[at + entry] += pairs[pair, entry * LANES + lane]


@inlined
def _prepare(data: np.ndarray, work: np.ndarray) -> None:
    for lane in range(LANES):
        H, g, normal, constants = fung.read_element(data, lane, read_matrix(work, lane, LANES))
        mu, lam, alpha, tau_normal, tau_tangent, tau_sliding = constants
        F, cofactor, swelling = fung.kinematics(H)
        sigma, tau_E = fung.weighted_strain(H, normal, constants)
        volume = data[fung.VOLUME + lane]
        modulus = volume * mu * fung.saturating(alpha * sigma)[1]
        shear = modulus * (tau_normal + tau_tangent + _SIX * tau_sliding) / _EIGHT
        bulk = volume * (lam + _SIX * fung.CRUSH_MODULUS * max(ZERO, -HALF - swelling))
        write(work, _MODULI + lane, (shear, TWO * TWO * modulus * alpha, bulk), LANES)
        _corner(work, lane, minus(mix(-ONE, g[0], -ONE, g[1]), g[2]), F, tau_E, cofactor)
        _corner(work, _CORNER + lane, g[0], F, tau_E, cofactor)
        _corner(work, 2 * _CORNER + lane, g[1], F, tau_E, cofactor)
        _corner(work, 3 * _CORNER + lane, g[2], F, tau_E, cofactor)
        write(work, _LEFT + lane, times(F, (F[0][0], F[1][0], F[2][0])), LANES)  # F Fᵀ
        write(work, _LEFT + 3 * LANES + lane, times(F, (F[0][1], F[1][1], F[2][1])), LANES)
        write(work, _LEFT + 6 * LANES + lane, times(F, (F[0][2], F[1][2], F[2][2])), LANES)


@inlined
def _corner(work: np.ndarray, at: int, g: Vector, F: Matrix, tau_E: Matrix, cofactor: Matrix) -> None:
    write(work, at, g, LANES)
    write(work, at + 3 * LANES, times(F, g), LANES)
    write(work, at + 6 * LANES, times(F, times(tau_E, g)), LANES)
    write(work, at + 9 * LANES, times(cofactor, g), LANES)


@inlined
def _couple(a: np.ndarray, b: np.ndarray, common: np.ndarray, out: np.ndarray) -> None:
    """K_ab = shear ((g_a·g_b) F Fᵀ + F g_b (F g_a)ᵀ) + stiffening σ_a σ_bᵀ + bulk J_a J_bᵀ."""
    for row in range(3):
        for lane in range(LANES):
            shear, stiffening, bulk = read(common, 9 * LANES + lane, LANES)
            overlap = shear * dot(read(a, lane, LANES), read(b, lane, LANES))
            at, left = row * LANES + lane, read(common, 3 * row * LANES + lane, LANES)
            isotropic = mix(overlap, left, shear * b[3 * LANES + at], read(a, 3 * LANES + lane, LANES))
            strain, swell = stiffening * a[6 * LANES + at], bulk * a[9 * LANES + at]
            outer = mix(strain, read(b, 6 * LANES + lane, LANES), swell, read(b, 9 * LANES + lane, LANES))
            write(out, 3 * row * LANES + lane, mix(ONE, isotropic, ONE, outer), LANES)
