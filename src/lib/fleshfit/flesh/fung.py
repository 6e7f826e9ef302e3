"""The anisotropic Fung energy (Romero and others, 2020). Every solver, test and figure takes it from here.

    Ψ(F) = μ (exp(α σ) − 1) / α + λ/2 (J − 1)² + κ max(0, ½ − J)³
    σ = Σᵢⱼ τᵢⱼ Eᵢⱼ²    E = (FᵀF − I) / 2 in the skin's frame    J = det F

Two safeguards are ours, and neither acts in ordinary motion. Green strain cannot see inversion, so the κ term resists
the loss of more than half an element's volume. Past α σ = 8, exp goes on as its parabola, so that a wild trial step
cannot overflow. The argument is H = F − I, which keeps small strains exact in float32.

The compiled loop is in this file because Numba's cache notices edits to a kernel's own file only.
"""

import numpy as np

from fleshfit.flesh.prefetch import prefetch
from fleshfit.flesh.triples import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Matrix,
    Number,
    Vector,
    add_to,
    cross,
    dot,
    dots,
    inlined,
    kernel,
    minus,
    mix,
    read,
    read_matrix,
    scaled,
    times,
    write,
    write_matrix,
)

Numbers = tuple[Number, ...]  # an element's `material.Constants`

CRUSH_MODULUS = np.float32(1e5)  # κ, Pa
MAX_EXPONENT = np.float32(8)
LANES = 64  # elements in a block
# Rows of a block: the gradients of three shape functions, the normal, the six constants, the volume.
NORMAL, CONSTANTS, VOLUME, BLOCK = 9 * LANES, 12 * LANES, 18 * LANES, 19 * LANES
_THREE, _SIXTEEN = np.array([3, 16], np.float32)
_FACTORIALS = tuple(np.array([1, 1, 2, 6, 24, 120, 720, 5040, 40320], np.float32))


@inlined
def energy_and_stress(H: Matrix, normal: Vector, constants: Numbers) -> tuple[Number, Matrix, Number]:
    """Ψ, the first Piola stress ∂Ψ/∂F, and J."""
    sigma, tau_E = weighted_strain(H, normal, constants)
    growth, slope = saturating(constants[2] * sigma)
    return _response(H, tau_E, growth, slope, constants)


@inlined
def _response(
    H: Matrix, tau_E: Matrix, growth: Number, slope: Number, constants: Numbers
) -> tuple[Number, Matrix, Number]:
    mu, lam, alpha, _, _, _ = constants
    F, cofactor, swelling = kinematics(H)
    crush = (-HALF - swelling) * (swelling.real < -HALF)
    energy = mu * growth / alpha + HALF * lam * swelling * swelling + CRUSH_MODULUS * crush * crush * crush
    shear, tension = TWO * mu * slope, lam * swelling - _THREE * CRUSH_MODULUS * crush * crush
    stress = (
        mix(shear, times(F, tau_E[0]), tension, cofactor[0]),
        mix(shear, times(F, tau_E[1]), tension, cofactor[1]),
        mix(shear, times(F, tau_E[2]), tension, cofactor[2]),
    )
    return energy, stress, ONE + swelling


@inlined
def kinematics(H: Matrix) -> tuple[Matrix, Matrix, Number]:
    """F, ∂J/∂F and J − 1."""
    a, b, c = H
    F = (ONE + a[0], a[1], a[2]), (b[0], ONE + b[1], b[2]), (c[0], c[1], ONE + c[2])
    cofactor = cross(F[1], F[2]), cross(F[2], F[0]), cross(F[0], F[1])
    return F, cofactor, dot(a, cofactor[0]) + b[1] + c[2] + b[1] * c[2] - b[2] * c[1]


@inlined
def weighted_strain(H: Matrix, n: Vector, constants: Numbers) -> tuple[Number, Matrix]:
    """σ, and the tensor τᵢⱼ Eᵢⱼ. All tangents are alike, so the normal alone stands for the skin's frame."""
    _, _, _, tau_normal, tau_tangent, tau_sliding = constants
    a, b, c = H
    xy, xz, yz = HALF * (a[1] + b[0] + dot(a, b)), HALF * (a[2] + c[0] + dot(a, c)), HALF * (b[2] + c[1] + dot(b, c))
    E = (a[0] + HALF * dot(a, a), xy, xz), (xy, b[1] + HALF * dot(b, b), yz), (xz, yz, c[2] + HALF * dot(c, c))
    En = dots(E, n)
    q = mix(tau_sliding - tau_tangent, En, (HALF * (tau_normal + tau_tangent) - tau_sliding) * dot(n, En), n)
    tau_E = (  # τ_TT E + n qᵀ + q nᵀ
        mix(tau_tangent, E[0], ONE, mix(q[0], n, n[0], q)),
        mix(tau_tangent, E[1], ONE, mix(q[1], n, n[1], q)),
        mix(tau_tangent, E[2], ONE, mix(q[2], n, n[2], q)),
    )
    return dot(E[0], tau_E[0]) + dot(E[1], tau_E[1]) + dot(E[2], tau_E[2]), tau_E


@inlined
def saturating(x: Number) -> tuple[Number, Number]:
    """exp(x) − 1 and its slope, for x ≥ 0. It is a polynomial, since a call to exp would stop the SIMD loop."""
    beyond = (x - MAX_EXPONENT) * (x.real > MAX_EXPONENT)
    y = (x * (x.real <= MAX_EXPONENT) + MAX_EXPONENT * (x.real > MAX_EXPONENT)) / _SIXTEEN
    square, c = y * y, _FACTORIALS
    low = (y + square / c[2]) + square * (y / c[3] + square / c[4])
    growth = low + square * square * ((y / c[5] + square / c[6]) + square * (y / c[7] + square / c[8]))
    for _ in range(4):  # exp(2y) − 1 from exp(y) − 1
        growth = growth * (growth + TWO)
    return growth + (growth + ONE) * beyond * (ONE + HALF * beyond), (growth + ONE) * (ONE + beyond)


@inlined
def gather_edges(u: np.ndarray, nodes: np.ndarray, lanes: np.ndarray) -> None:
    """Fill nine rows of `lanes` with the displacements of a block's corners, less that of each element's first."""
    for lane in range(LANES):
        origin = read(u, nodes[4 * lane])
        for edge in range(3):
            write(lanes, 3 * LANES * edge + lane, minus(read(u, nodes[4 * lane + edge + 1]), origin), LANES)


@inlined
def prefetch_block(blocks: np.ndarray, corners: np.ndarray, block: int, lane: int) -> None:
    """One lane's share of a block's data."""
    at = block * BLOCK + lane * (BLOCK // LANES)
    prefetch(blocks, at)
    prefetch(blocks, at + BLOCK // LANES // 2)  # a share is longer than a cache line
    prefetch(corners, 4 * (block * LANES + lane))


@inlined
def free_corners(u: np.ndarray, nodes: np.ndarray) -> int:
    """The most that any element of a block has."""
    bound = len(u) - 12
    return 1 + int(nodes[1] < bound) + int(nodes[2] < bound) + int(nodes[3] < bound)


@inlined
def read_element(blocks: np.ndarray, at: int, edges: Matrix) -> tuple[Matrix, Matrix, Vector, Numbers]:
    """H, the shape gradients, the normal and the constants."""
    g = read_matrix(blocks, at, LANES)
    H = (
        times(edges, (g[0][0], g[1][0], g[2][0])),
        times(edges, (g[0][1], g[1][1], g[2][1])),
        times(edges, (g[0][2], g[1][2], g[2][2])),
    )
    return H, g, read(blocks, at + NORMAL, LANES), _read_constants(blocks, at)


@inlined
def _read_constants(blocks: np.ndarray, at: int) -> Numbers:
    return read(blocks, at + CONSTANTS, LANES) + read(blocks, at + CONSTANTS + 3 * LANES, LANES)


@kernel
def add_elastic_gradient(blocks: np.ndarray, corners: np.ndarray, u: np.ndarray, out: np.ndarray) -> tuple[float, int]:
    """Add ∇W(u) to `out`; return W and the number of inverted elements. The arrays are those of `Elements`."""
    lanes = np.empty(20 * LANES, u.dtype)
    second, scalars = 9 * LANES, 18 * LANES  # the scratch rows: two matrices and two scalars
    total, inverted = 0.0, 0
    for block in range(len(blocks)):
        data, nodes = blocks[block], corners[block]
        gather_edges(u, nodes, lanes)
        # The stages of `energy_and_stress` get a loop each: the processor overlaps short loops, and not a long one.
        for lane in range(LANES):
            write_matrix(lanes, lane, read_element(data, lane, read_matrix(lanes, lane, LANES))[0], LANES)
        for lane in range(LANES):
            constants = _read_constants(data, lane)
            sigma, tau_E = weighted_strain(read_matrix(lanes, lane, LANES), read(data, NORMAL + lane, LANES), constants)
            write_matrix(lanes, second + lane, tau_E, LANES)
            lanes[scalars + lane] = constants[2] * sigma
        for lane in range(LANES):
            lanes[scalars + lane], lanes[scalars + LANES + lane] = saturating(lanes[scalars + lane])
        for lane in range(LANES):
            H, tau_E = read_matrix(lanes, lane, LANES), read_matrix(lanes, second + lane, LANES)
            growth, slope, volume = lanes[scalars + lane], lanes[scalars + LANES + lane], data[VOLUME + lane]
            energy, (x, y, z), J = _response(H, tau_E, growth, slope, _read_constants(data, lane))
            stress, g = (scaled(volume, x), scaled(volume, y), scaled(volume, z)), read_matrix(data, lane, LANES)
            write_matrix(lanes, lane, (times(stress, g[0]), times(stress, g[1]), times(stress, g[2])), LANES)
            lanes[scalars + lane], lanes[scalars + LANES + lane] = volume * energy, J
        for lane in range(LANES):
            total += lanes[scalars + lane]
            inverted += lanes[scalars + LANES + lane] <= ZERO
        free = free_corners(u, nodes)
        for lane in range(LANES):
            prefetch_block(blocks, corners, block + 1, lane)
            a, b, c = read_matrix(lanes, lane, LANES)
            add_to(out, nodes[4 * lane], (-a[0] - b[0] - c[0], -a[1] - b[1] - c[1], -a[2] - b[2] - c[2]))
            if free > 1:
                add_to(out, nodes[4 * lane + 1], a)
            if free > 2:
                add_to(out, nodes[4 * lane + 2], b)
            if free > 3:
                add_to(out, nodes[4 * lane + 3], c)
    return total, inverted


def evaluate(H: np.ndarray, normals: np.ndarray, constants: Numbers) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`energy_and_stress` for arrays: H (..., 3, 3) and normals (..., 3). Complex input gives exact derivatives."""
    a, b, c = (tuple(column) for column in np.moveaxis(H, (-1, -2), (0, 1)))
    energy, stress, J = energy_and_stress((a, b, c), tuple(np.moveaxis(normals, -1, 0)), constants)
    return energy, np.moveaxis(np.array(stress), (1, 0), (-2, -1)), J
