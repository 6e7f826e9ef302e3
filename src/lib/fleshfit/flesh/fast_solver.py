"""The real-time solver: L-BFGS on the full nonlinear energy, in float32, on one core.

Unposed, the stiffness depends on the strain and not on the pose, so one factor preconditions many steps. It is
renewed when the iterations mount up, as they do when an impact stiffens the flesh. While the flesh is calm, L-BFGS
also keeps its history from step to step, which holds the smooth modes that an incomplete factor misses.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from fleshfit.flesh import fung
from fleshfit.flesh.balance import Balance, Contacts, Solution
from fleshfit.flesh.elements import Elements
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.lbfgs import History, Point, descend
from fleshfit.flesh.material import Material
from fleshfit.flesh.preconditioner import Preconditioner
from fleshfit.flesh.stiffness import BlockPattern, stiffness_blocks
from fleshfit.flesh.triples import HALF, ONE, add_to, dot, dots, kernel, mix, read, read_matrix, write

# A new factor costs about four iterations. A search that is slow in spite of new factors is given longer runs.
FIRST_RUN, CALM_RUN, LONGEST_RUN = 4, 6, 30
CALM_AFTER = 10  # steps that each needed only one run
STEPS_PER_FACTOR = 16  # at most: a factor from a stiffened state would understate the error


class _Elastic(NamedTuple):
    u: np.ndarray
    gradient: np.ndarray
    energy: float
    inverted: int


class FastSolver:
    def __init__(self, layer: Layer, material: Material) -> None:
        self._elements = Elements(layer, material)
        self._pattern = BlockPattern(self._elements)
        self._last: _Elastic | None = None
        self._factor: Preconditioner | None = None
        self._factor_rate = self._factor_age = 0.0
        self._history = History(3 * (layer.free_count + 4))
        self._easy_steps = CALM_AFTER

    def set_material(self, material: Material) -> None:
        self._elements.set_material(material)
        self._factor = self._last = None
        self._history.forget()

    def solve(self, balance: Balance, max_iterations: int) -> Solution:
        elements = self._elements
        guess, springs, residual = (elements.pack(part) for part in balance[:3])
        contacts = balance.contacts._replace(nodes=elements.rank[balance.contacts.nodes])
        evaluate = partial(self._evaluate, guess, springs, residual, contacts)
        point, spent = evaluate(np.zeros_like(guess)), 0
        factor, self._factor = self._factor, None
        is_calm = self._easy_steps >= CALM_AFTER
        first_run = CALM_RUN if is_calm else FIRST_RUN
        while spent < max_iterations and np.isfinite(point.energy):
            if spent or not is_calm or balance.rate != self._factor_rate:
                self._history.forget()
            if spent or factor is None or balance.rate != self._factor_rate:
                factor = self._factorise(guess + point.x, springs, contacts)
                self._factor_rate, self._factor_age = balance.rate, 0
            if not factor.usable:
                break
            # In a stretch of hard steps, one iteration finds the new strain, and the rest get a factor made there.
            run = 1 if self._easy_steps == 0 and not spent else min(first_run + spent // 2, LONGEST_RUN)
            allowed = min(run, max_iterations - spent)
            point, iterations, converged = descend(
                evaluate, factor.solve, self._history, point, balance.tolerance, allowed
            )
            spent += iterations
            if converged:
                self._factor_age += 1
                # An equilibrium always takes many iterations, which says nothing of the steps that follow it.
                self._easy_steps = CALM_AFTER if not balance.rate else self._easy_steps + 1
                if balance.rate and spent > first_run:
                    self._easy_steps = 0
                if self._factor_age < STEPS_PER_FACTOR:
                    self._factor = factor
                return Solution(elements.unpack(guess + point.x).astype(float), point.inverted, spent)
        return Solution(None, point.inverted, spent)

    def _evaluate(
        self, guess: np.ndarray, springs: np.ndarray, residual: np.ndarray, contacts: Contacts, change: np.ndarray
    ) -> Point:
        u, elastic, energy, inverted = self._elastic(guess + change)
        gradient, nodal, size = _add_nodal_terms(u, elastic, springs, residual, change, *contacts)
        return Point(change, energy + nodal, energy + size, gradient, inverted)

    def _elastic(self, u: np.ndarray) -> _Elastic:
        """A step starts where the last one ended, so its first evaluation is free."""
        if self._last is None or not np.array_equal(u, self._last.u):
            elements, gradient = self._elements, np.zeros_like(u)
            self._last = _Elastic(
                u, gradient, *fung.add_elastic_gradient(elements.blocks, elements.corners, u, gradient)
            )
            gradient[3 * elements.count :] = 0
        return self._last

    def _factorise(self, u: np.ndarray, springs: np.ndarray, contacts: Contacts) -> Preconditioner:
        blocks, diagonal = stiffness_blocks(self._elements, self._pattern, u), self._pattern.diagonal
        blocks[diagonal] += springs.reshape(-1, 3, 3)[: len(diagonal)]
        np.add.at(blocks, diagonal[contacts.nodes], contacts.hessians(u.reshape(-1, 3)))
        return Preconditioner(self._pattern, blocks)


@kernel
def _add_nodal_terms(
    u: np.ndarray,
    elastic: np.ndarray,
    springs: np.ndarray,
    residual: np.ndarray,
    change: np.ndarray,
    nodes: np.ndarray,
    normals: np.ndarray,
    gaps: np.ndarray,
    stiffness: np.ndarray,
) -> tuple[np.ndarray, float, float]:
    """∇Φ; the energy of all its terms but W; and their size."""
    gradient = np.empty_like(u)
    quadratic = linear = 0.0
    for node in range(len(u) // 3):
        delta, force = read(change, 3 * node), read(residual, 3 * node)
        pull = dots(read_matrix(springs, 9 * node), delta)
        write(gradient, 3 * node, mix(ONE, mix(ONE, pull, ONE, force), ONE, read(elastic, 3 * node)))
        quadratic += HALF * dot(pull, delta)
        linear += dot(force, delta)
    for contact, node in enumerate(nodes):
        x, y, z = normals[contact, 0], normals[contact, 1], normals[contact, 2]
        depth = max(gaps[contact] - dot((x, y, z), read(u, 3 * node)), 0.0)
        push = stiffness[contact] * depth
        add_to(gradient, 3 * node, (-push * x, -push * y, -push * z))
        quadratic += push * depth / 2
    return gradient, quadratic + linear, quadratic + abs(linear)
