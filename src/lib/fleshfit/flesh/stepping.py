"""The discrete equations of motion. The unknown is the unposed displacement u of the free nodes.

A node of mass m is at x = s + A u (see `drive`). Newton's law in the world, multiplied by Aᵀ so that nothing is ever
inverted, is met at the end of each step:

    m Aᵀ (s̈ + D[D[A u]] − g) + m g + m c D[u] + ∇W(u) + contacts = 0

The rest shape has already sagged, so of the weight only the change m (Aᵀ g − g) acts. c = 2 ζ ω gives the damping ratio
ζ to the lowest mode of the layer at that node, of angular frequency ω.

D is the time derivative of the first-order generalised-α method (Jansen, Whiting and Hulbert, 2000), with spectral
radius ρ at infinite frequency: BDF2 at ρ = 0, the trapezoidal rule at ρ = 1. For a signal y, its rate d = D[y] and a
helper z, a step of length h is

    d₊ = κ (y₊ − y) − ρ d − ½ (1 − ρ²) z        κ = (3 − ρ)(1 + ρ) / 2h
    z₊ = (1 + ρ)(y₊ − y) / h − ρ z

So all but ∇W and the contacts is affine in u₊, with slope Q = m (κ² AᵀA + κ c I), and the step is a `Balance`.
A run starts from the same equation without the D terms.
"""

from typing import NamedTuple

import numpy as np

from fleshfit.flesh.balance import Balance, Contacts
from fleshfit.flesh.drive import Drive
from fleshfit.flesh.elements import at_nodes, lumped
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.triples import dot, dots, kernel, minus, mix, read, read_matrix, times, write

LEAST_DEPTH = 0.002  # m; the layer thins to nothing at its rims
# Loads below this many m/s² are not solved for to the full relative tolerance.
NEGLIGIBLE_ACCELERATION = 0.01


class Signal(NamedTuple):
    value: np.ndarray  # y, (free nodes, 3)
    rate: np.ndarray  # d
    helper: np.ndarray  # z


class State(NamedTuple):
    drive: Drive
    displacement: Signal  # u
    offset: Signal  # A u
    velocity: Signal  # D[A u]


class Dynamics:
    def __init__(self, layer: Layer, material: Material, settings: SimulationSettings) -> None:
        self.settings = settings
        self.masses = lumped(layer, material.density)
        self.depths = np.maximum(layer.extend(layer.thickness)[: layer.free_count], LEAST_DEPTH)
        self.frequencies = 2 * np.pi * at_nodes(layer, material.shear_frequency(1.0)) / self.depths  # ω
        self.damping = 2 * at_nodes(layer, material.damping_ratio) * self.frequencies  # c

    def equilibrium(self, drive: Drive, guess: np.ndarray, contacts: Contacts) -> Balance:
        still = np.zeros_like(guess)
        return self._balance(drive, guess, still, still, 0.0, contacts)

    def resting(self, drive: Drive, following: Drive, u: np.ndarray) -> State:
        """Flesh that moves with the body."""
        still, offset = np.zeros_like(u), turned(drive.turns, u)
        velocity = (turned(following.turns, u) - offset) / (following.time - drive.time)
        return State(drive, Signal(u, still, still), Signal(offset, velocity, velocity), Signal(velocity, still, still))

    def step(self, state: State, drive: Drive, step: float, contacts: Contacts) -> Balance:
        # The search starts from the last displacement. Extrapolating it magnifies the noise in small elements,
        # whose exponential energy then costs more iterations than the better start saves.
        guess = state.displacement.value
        trial = self.advanced(state, drive, step, guess)
        kappa = _kappa(step, self.settings.spectral_radius)
        return self._balance(drive, guess, trial.displacement.rate, trial.velocity.rate, kappa, contacts)

    def advanced(self, state: State, drive: Drive, step: float, u: np.ndarray) -> State:
        """The state a step later, if the displacement is then u."""

        def followed(signal: Signal, value: np.ndarray) -> Signal:
            return Signal(value, *_differentiate(*signal, value, step, float(self.settings.spectral_radius)))

        offset = followed(state.offset, turned(drive.turns, u))
        return State(drive, followed(state.displacement, u), offset, followed(state.velocity, offset.rate))

    def _balance(
        self, drive: Drive, u: np.ndarray, rate: np.ndarray, acceleration: np.ndarray, kappa: float, contacts: Contacts
    ) -> Balance:
        vectors = (array.ravel() for array in (drive.turns, drive.accelerations, u, rate, acceleration))
        gravity = (0.0, -float(self.settings.gravity), 0.0)
        springs, residual, work = _affine_terms(self.masses, self.damping, self.frequencies, gravity, kappa, *vectors)
        tolerance = self.settings.tolerance**2 * work
        return Balance(u, springs.reshape(-1, 3, 3), residual.reshape(-1, 3), kappa, tolerance, contacts)


@kernel
def turned(turns: np.ndarray, u: np.ndarray) -> np.ndarray:
    """A u."""
    flat_turns, flat_u, out = turns.ravel(), u.ravel(), np.empty(u.size)
    for node in range(len(u)):
        write(out, 3 * node, dots(read_matrix(flat_turns, 9 * node), read(flat_u, 3 * node)))
    return out.reshape(-1, 3)


@kernel
def _kappa(h: float, rho: float) -> float:
    return (3 - rho) * (1 + rho) / (2 * h)


@kernel
def _differentiate(
    y: np.ndarray, d: np.ndarray, z: np.ndarray, new_y: np.ndarray, h: float, rho: float
) -> tuple[np.ndarray, np.ndarray]:
    new_d, new_z = np.empty_like(d), np.empty_like(z)
    kappa = _kappa(h, rho)
    for i in range(y.size):
        change = new_y.flat[i] - y.flat[i]
        new_d.flat[i] = kappa * change - rho * d.flat[i] - (1 - rho**2) / 2 * z.flat[i]
        new_z.flat[i] = (1 + rho) / h * change - rho * z.flat[i]
    return new_d, new_z


@kernel
def _affine_terms(
    masses: np.ndarray,
    damping: np.ndarray,
    frequencies: np.ndarray,
    g: tuple[float, float, float],
    kappa: float,
    turns: np.ndarray,
    driven: np.ndarray,
    u: np.ndarray,
    rate: np.ndarray,
    acceleration: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Q, r, and the work that the load and the elastic forces would do in this step alone: the tolerance's scale."""
    springs, residual, work = np.empty(len(turns)), np.empty(len(u)), 0.0
    for node in range(len(masses)):
        m, c, omega, at = masses[node], damping[node], frequencies[node], 3 * node
        transposed = read_matrix(turns, 9 * node)
        load = minus(times(transposed, minus(g, read(driven, at))), g)
        resistance = mix(1.0, times(transposed, read(acceleration, at)), c, read(rate, at))
        write(residual, at, mix(m, resistance, -m, load))
        for axis in range(3):
            x, y, z = times(transposed, read(turns, 9 * node + axis, 3))
            write(springs, 9 * node + 3 * axis, (m * kappa**2 * x, m * kappa**2 * y, m * kappa**2 * z))
            springs[9 * node + 4 * axis] += m * kappa * c
        size = dot(load, load) + omega**4 * dot(read(u, at), read(u, at)) + NEGLIGIBLE_ACCELERATION**2
        work += m * size / (kappa**2 + omega**2)
    return springs, residual, work
