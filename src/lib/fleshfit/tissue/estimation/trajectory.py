"""A simulation kept step by step, and its linear response to small extra forces.

About the trajectory, the equation of `flesh.stepping` is, for a small displacement δ under a force f,

    m Aᵀ D[D[A δ]] + m c D[δ] + ∇²W(u) δ = f

D is a linear filter that does not change with time, so its transpose is the same filter run backward, and all else
is symmetric. One routine therefore gives sensitivities when it runs forward and the adjoint when it runs backward.
The starting equilibrium is taken as fixed: its trace fades before frames are compared.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from fleshfit.flesh import fung
from fleshfit.flesh.balance import Contacts
from fleshfit.flesh.drive import Drive
from fleshfit.flesh.elements import Elements
from fleshfit.flesh.preconditioner import Preconditioner
from fleshfit.flesh.simulator import Simulator
from fleshfit.flesh.stepping import Dynamics, State, turned
from fleshfit.flesh.stiffness import BlockPattern, stiffness_blocks
from fleshfit.tissue.estimation.observations import Observations
from fleshfit.tissue.flesh import Flesh

# ∇²W v is a difference of forces over a nudge this long, in metres: far above round-off and far below the strains.
NUDGE = 5e-5
MAX_ITERATIONS = 60
ITERATIONS_PER_FACTOR = 20
WILD = 5.0  # a node's adjoint is cut back to this many times what 95% of the nodes stay under

Tick = Callable[[float], object]  # told the share of a pass that is done


class Instant(NamedTuple):
    step: int
    displacement: np.ndarray  # u, packed
    elastic: np.ndarray  # ∇W(u), (free nodes, 3), which inertia, weight and damping balance
    rate: np.ndarray  # D[u]
    swing: np.ndarray  # Aᵀ Ä, (free nodes, 3, 3): the acceleration that a node gains by lying elsewhere on its limb


@dataclass(frozen=True, eq=False)
class Trajectory:
    flesh: Flesh
    observations: Observations
    dynamics: Dynamics
    displacements: np.ndarray  # (steps + 1, free nodes, 3)
    rates: np.ndarray

    @cached_property
    def elements(self) -> Elements:
        return Elements(self.flesh.layer, self.flesh.material)

    @property
    def skin(self) -> np.ndarray:
        """The displacement of the observed vertices, (frames, vertices, 3)."""
        frames = self.displacements[:: self.dynamics.settings.steps_per_frame]
        return np.array([self.observations.from_nodes @ frame for frame in frames], np.float32)

    def thinned(self, steps_per_second: float) -> Trajectory:
        """With as few of its steps as keep that rate and every frame, for a quicker and rougher response."""
        settings = self.dynamics.settings
        least = min(steps_per_second / settings.frame_rate, settings.steps_per_frame)
        kept = next(n for n in count(math.ceil(least)) if settings.steps_per_frame % n == 0)
        stride, settings = (
            settings.steps_per_frame // kept,
            replace(settings, steps_per_second=kept * settings.frame_rate),
        )
        dynamics = Dynamics(self.flesh.layer, self.flesh.material, settings)
        return replace(self, dynamics=dynamics, displacements=self.displacements[::stride], rates=self.rates[::stride])

    def response(
        self, forces: Callable[[Instant], list[np.ndarray]], tolerance: float, backward: bool, tick: Tick
    ) -> Iterator[tuple[Instant, list[np.ndarray]]]:
        """At each step, δ for each of several forces (free nodes, 3)."""
        elements, pattern = self.elements, BlockPattern(self.elements)
        dynamics = Dynamics(self.flesh.layer, self.flesh.material, replace(self.dynamics.settings, gravity=0.0))
        step, last = dynamics.settings.step_seconds, len(self.displacements) - 1
        still = np.zeros((elements.count, 3))
        states: dict[int, State] = {}
        spent = ITERATIONS_PER_FACTOR
        for done, index in enumerate(range(last, 0, -1) if backward else range(1, last + 1), 1):
            instant, turns, elastic = self._instant(index)
            stiffness = partial(_stiffness_times, elements, instant.displacement, elastic)
            drive = Drive(done * step, still, still, turns, still, still)
            for case, force in enumerate(forces(instant)):
                state = states.get(case) or dynamics.resting(drive._replace(time=0.0), drive, still)
                balance = dynamics.step(state, drive, step, Contacts())
                if case == 0:
                    springs = elements.pack(balance.springs).reshape(-1, 3, 3)
                if case == 0 and spent >= ITERATIONS_PER_FACTOR:
                    blocks = stiffness_blocks(elements, pattern, instant.displacement)
                    blocks[pattern.diagonal] += springs[: elements.count]
                    factor, spent = Preconditioner(pattern, blocks), 0
                coasted = step * state.displacement.rate
                guess, residual = balance.guess + coasted, balance.residual + turned(balance.springs, coasted)
                unbalanced = elements.pack(force - residual) - stiffness(elements.pack(guess))
                change, iterations = _conjugate_gradients(stiffness, springs, factor, unbalanced, tolerance)
                reached = guess + elements.unpack(change)
                states[case] = dynamics.advanced(state, drive, step, _tamed(reached) if backward else reached)
                spent += iterations
            yield instant, [state.displacement.value for state in states.values()]
            tick(done / last)

    def _instant(self, index: int) -> tuple[Instant, np.ndarray, np.ndarray]:
        """Also A, and the packed ∇W."""
        weights, step = self.flesh.layer.skin_weights[: self.elements.count], self.dynamics.settings.step_seconds
        before, now, after = self._joint_rotations[index - 1 : index + 2]
        turns, turning = ((weights @ part).reshape(-1, 3, 3) for part in (now, (after - 2 * now + before) / step**2))
        u = self.elements.pack(self.displacements[index])
        elastic = elastic_gradient(self.elements, u)
        swing = turns.transpose(0, 2, 1) @ turning
        return Instant(index, u, self.elements.unpack(elastic), self.rates[index], swing), turns, elastic

    @cached_property
    def _joint_rotations(self) -> np.ndarray:
        times = self.dynamics.settings.step_seconds * np.arange(len(self.displacements) + 1)
        return self.observations.motion.skeleton(self.flesh.layer.body, times).rotations.reshape(len(times), -1, 9)


def record(flesh: Flesh, observations: Observations, tick: Tick = lambda share: None) -> Trajectory:
    """Simulate the observed motion."""
    simulator = Simulator(flesh.layer, flesh.material, observations.motion, observations.simulation)
    last = (len(observations.displacement) - 1) * observations.simulation.steps_per_frame
    displacements, rates = np.empty((2, last + 1, flesh.layer.free_count, 3), np.float32)
    for index in range(last + 1):
        if index:
            simulator.step()
        displacements[index], rates[index], _ = simulator.state.displacement
        tick(index / last)
    return Trajectory(flesh, observations, simulator.dynamics, displacements, rates)


def elastic_gradient(elements: Elements, u: np.ndarray) -> np.ndarray:
    """∇W for a packed displacement."""
    gradient = np.zeros_like(u)
    fung.add_elastic_gradient(elements.blocks, elements.corners, u, gradient)
    gradient[3 * elements.count :] = 0
    return gradient


def _tamed(adjoint: np.ndarray) -> np.ndarray:
    """Where flesh buckles, the adjoint grows without bound, and that one spot would drown the rest of the gradient."""
    lengths = np.linalg.norm(adjoint, axis=1, keepdims=True)
    limit = WILD * np.quantile(lengths, 0.95)
    return adjoint * (limit / np.maximum(lengths, limit)) if limit > 0 else adjoint


def _stiffness_times(elements: Elements, u: np.ndarray, elastic: np.ndarray, vector: np.ndarray) -> np.ndarray:
    scale = np.abs(vector).max() / np.float32(NUDGE)
    return (elastic_gradient(elements, u + vector / scale) - elastic) * scale if scale else vector


def _conjugate_gradients(
    stiffness: Callable[[np.ndarray], np.ndarray],
    springs: np.ndarray,
    factor: Preconditioner,
    unbalanced: np.ndarray,
    tolerance: float,
) -> tuple[np.ndarray, int]:
    """Solve (∇²W + Q) x = unbalanced, and count the iterations. Unlike SciPy's, it stops where flesh has buckled."""
    x, direction = np.zeros((2, len(unbalanced)), np.float32)
    first = previous = np.inf
    for iteration in range(MAX_ITERATIONS):
        eased = unbalanced.copy()
        factor.solve(eased)
        decrement = float(unbalanced @ eased)
        first = first if iteration else decrement
        if not decrement > tolerance**2 * first:
            break
        direction = eased + decrement / previous * direction
        force = stiffness(direction) + turned(springs, direction.reshape(-1, 3)).ravel().astype(np.float32)
        curvature = float(direction @ force)
        if not curvature > 0:
            break
        x += decrement / curvature * direction
        unbalanced, previous = unbalanced - decrement / curvature * force, decrement
    return x, iteration
