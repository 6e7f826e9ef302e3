"""The real-time solver: L-BFGS on the full nonlinear energy, in float32, on one core.

Unposed, the stiffness stays near its value at rest whatever the pose, so one factor preconditions a whole clip.
A step that strains the flesh so far that this factor stops helping gets a factor of its own.
"""

from functools import partial

import numpy as np

from fleshfit.flesh import fung
from fleshfit.flesh.balance import Balance, Contacts, Solution
from fleshfit.flesh.elements import Elements
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.lbfgs import Point, descend
from fleshfit.flesh.material import Material
from fleshfit.flesh.preconditioner import Preconditioner
from fleshfit.flesh.stiffness import BlockPattern, stiffness_blocks
from fleshfit.flesh.triples import HALF, ONE, add_to, dot, dots, kernel, mix, read, read_matrix, write

# A new factor costs about as much as ten iterations.
ITERATIONS_PER_FACTOR = 12


class FastSolver:
    def __init__(self, layer: Layer, material: Material) -> None:
        self._elements = Elements(layer, material)
        self._pattern = BlockPattern(self._elements)
        self._at_rest: tuple[np.ndarray, Preconditioner] | None = None

    def set_material(self, material: Material) -> None:
        self._elements.set_material(material)
        self._at_rest = None

    def solve(self, balance: Balance, max_iterations: int) -> Solution:
        elements = self._elements
        guess, springs, residual = (elements.pack(part) for part in balance[:3])
        contacts = balance.contacts._replace(nodes=elements.rank[balance.contacts.nodes])
        evaluate = partial(self._evaluate, guess, springs, residual, contacts)
        point, spent = evaluate(np.zeros_like(guess)), 0
        while spent < max_iterations and np.isfinite(point.energy):
            factor = self._factor(guess + point.x, springs, contacts) if spent else self._rest_factor(balance)
            if not factor.usable:
                break
            allowed = min(ITERATIONS_PER_FACTOR, max_iterations - spent)
            point, iterations, converged = descend(evaluate, factor.solve, point, balance.tolerance, allowed)
            spent += iterations
            if converged:
                return Solution(balance.guess + elements.unpack(point.x), point.inverted, spent)
        return Solution(None, point.inverted, spent)

    def _evaluate(
        self, guess: np.ndarray, springs: np.ndarray, residual: np.ndarray, contacts: Contacts, change: np.ndarray
    ) -> Point:
        u, gradient, nodal, size = _nodal_terms(guess, springs, residual, change, *contacts)
        elastic, inverted = fung.add_elastic_gradient(self._elements.blocks, self._elements.corners, u, gradient)
        gradient[3 * self._elements.count :] = 0
        return Point(change, elastic + nodal, elastic + size, gradient, inverted)

    def _rest_factor(self, balance: Balance) -> Preconditioner:
        if self._at_rest is None or not np.array_equal(self._at_rest[0], balance.typical_springs):
            springs = self._elements.pack(balance.typical_springs[:, None, None] * np.eye(3))
            rest = self._elements.pack(np.zeros_like(balance.guess))
            self._at_rest = balance.typical_springs, self._factor(rest, springs, Contacts())
        return self._at_rest[1]

    def _factor(self, u: np.ndarray, springs: np.ndarray, contacts: Contacts) -> Preconditioner:
        blocks, diagonal = stiffness_blocks(self._elements, self._pattern, u), self._pattern.diagonal
        blocks[diagonal] += springs.reshape(-1, 3, 3)[: len(diagonal)]
        np.add.at(blocks, diagonal[contacts.nodes], contacts.hessians(u.reshape(-1, 3)))
        return Preconditioner(self._pattern, blocks)


@kernel
def _nodal_terms(
    guess: np.ndarray,
    springs: np.ndarray,
    residual: np.ndarray,
    change: np.ndarray,
    nodes: np.ndarray,
    normals: np.ndarray,
    gaps: np.ndarray,
    stiffness: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, float, float]:
    """u, and for all of Φ but W: the gradient, the energy and the size of its terms."""
    u, gradient = np.empty_like(guess), np.empty_like(guess)
    for i in range(len(u)):
        u[i] = guess[i] + change[i]
    quadratic = linear = 0.0
    for node in range(len(u) // 3):
        delta, force = read(change, 3 * node), read(residual, 3 * node)
        pull = dots(read_matrix(springs, 9 * node), delta)
        write(gradient, 3 * node, mix(ONE, pull, ONE, force))
        quadratic += HALF * dot(pull, delta)
        linear += dot(force, delta)
    for contact, node in enumerate(nodes):
        x, y, z = normals[contact, 0], normals[contact, 1], normals[contact, 2]
        depth = max(gaps[contact] - dot((x, y, z), read(u, 3 * node)), 0.0)
        push = stiffness[contact] * depth
        add_to(gradient, 3 * node, (-push * x, -push * y, -push * z))
        quadratic += push * depth / 2
    return u, gradient, quadratic + linear, quadratic + abs(linear)
