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

from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fleshfit.flesh.balance import Balance, Contacts
from fleshfit.flesh.drive import Drive
from fleshfit.flesh.elements import at_nodes, lumped
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.triples import (
    Vector,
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
)

LEAST_DEPTH = 0.002  # m; the layer thins to nothing at its rims
# Loads below this many m/s² are not solved for to the full relative tolerance.
NEGLIGIBLE_ACCELERATION = 0.01

Scheme = tuple[float, float, float]  # κ, (1 + ρ) / h and ρ
Signals = tuple[tuple[np.ndarray, ...], ...]  # a state's three signals, flat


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

    def with_spectral_radius(self, radius: float) -> Dynamics:
        other = copy(self)
        other.settings = replace(self.settings, spectral_radius=radius)
        return other

    def equilibrium(self, drive: Drive, guess: np.ndarray, contacts: Contacts) -> Balance:
        """An endless step from rest, in which every D term vanishes."""
        still = Signal(guess, *np.zeros((2, *guess.shape)))
        return self.step(State(drive, still, still, still), drive, np.inf, contacts)

    def resting(self, drive: Drive, following: Drive, u: np.ndarray) -> State:
        """Flesh that moves with the body."""
        still, offset = np.zeros_like(u), turned(drive.turns, u)
        velocity = (turned(following.turns, u) - offset) / (following.time - drive.time)
        return State(drive, Signal(u, still, still), Signal(offset, velocity, velocity), Signal(velocity, still, still))

    def step(self, state: State, drive: Drive, step: float, contacts: Contacts) -> Balance:
        # The search starts from the last displacement. Extrapolating it magnifies the noise in small elements,
        # whose exponential energy then costs more iterations than the better start saves.
        scheme, gravity = self._scheme(step), (0.0, -float(self.settings.gravity), 0.0)
        driven = drive.turns.ravel(), drive.accelerations.ravel()
        springs, residual, work = _affine_terms(
            self.masses, self.damping, self.frequencies, gravity, scheme, *driven, _flat(state)
        )
        springs, residual = springs.reshape(-1, 3, 3), residual.reshape(-1, 3)
        return Balance(
            state.displacement.value, springs, residual, scheme[0], self.settings.tolerance**2 * work, contacts
        )

    def advanced(self, state: State, drive: Drive, step: float, u: np.ndarray) -> State:
        """The state a step later, if the displacement is then u."""
        signals = _advanced(_flat(state), drive.turns.ravel(), u.ravel(), self._scheme(step)).reshape(7, -1, 3)
        return State(drive, Signal(u, *signals[:2]), Signal(*signals[2:5]), Signal(signals[3], *signals[5:]))

    def _scheme(self, h: float) -> Scheme:
        rho = float(self.settings.spectral_radius)
        return (3 - rho) * (1 + rho) / (2 * h), (1 + rho) / h, rho


def _flat(state: State) -> Signals:
    return tuple(tuple(np.asarray(part, float).ravel() for part in signal) for signal in state[1:])


@kernel
def turned(turns: np.ndarray, u: np.ndarray) -> np.ndarray:
    """A u."""
    flat_turns, flat_u, out = turns.ravel(), u.ravel(), np.empty(u.size)
    for node in range(len(u)):
        write(out, 3 * node, dots(read_matrix(flat_turns, 9 * node), read(flat_u, 3 * node)))
    return out.reshape(-1, 3)


@inlined
def _followed(signal: tuple[np.ndarray, ...], at: int, value: Vector, scheme: Scheme) -> tuple[Vector, Vector]:
    """d₊ and z₊ at one node, for y₊ = `value`."""
    kappa, gain, rho = scheme
    change, d, z = minus(value, read(signal[0], at)), read(signal[1], at), read(signal[2], at)
    return minus(mix(kappa, change, -rho, d), scaled((1 - rho**2) / 2, z)), mix(gain, change, -rho, z)


@kernel
def _advanced(signals: Signals, turns: np.ndarray, u: np.ndarray, scheme: Scheme) -> np.ndarray:
    """Seven flat rows: d₊ and z₊ of u; A u, and its d₊ and z₊; d₊ and z₊ of that velocity."""
    size, out = len(u), np.empty(7 * len(u))
    for node in range(size // 3):
        at = 3 * node
        offset = dots(read_matrix(turns, 9 * node), read(u, at))
        own, moved = _followed(signals[0], at, read(u, at), scheme), _followed(signals[1], at, offset, scheme)
        sped = _followed(signals[2], at, moved[0], scheme)
        for row, vector in enumerate((own[0], own[1], offset, moved[0], moved[1], sped[0], sped[1])):
            write(out, row * size + at, vector)
    return out


@kernel
def _affine_terms(
    masses: np.ndarray,
    damping: np.ndarray,
    frequencies: np.ndarray,
    g: tuple[float, float, float],
    scheme: Scheme,
    turns: np.ndarray,
    driven: np.ndarray,
    signals: Signals,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Q, r, and the work that the load and the elastic forces would do in this step alone: the tolerance's scale."""
    springs, residual, work, kappa = np.empty(len(turns)), np.empty(len(driven)), 0.0, scheme[0]
    displacement, offset, velocity = signals
    for node in range(len(masses)):
        m, c, omega, at = masses[node], damping[node], frequencies[node], 3 * node
        transposed, u = read_matrix(turns, 9 * node), read(displacement[0], at)
        rate = _followed(displacement, at, u, scheme)[0]
        acceleration = _followed(velocity, at, _followed(offset, at, dots(transposed, u), scheme)[0], scheme)[0]
        load = minus(times(transposed, minus(g, read(driven, at))), g)
        write(residual, at, mix(m, mix(1.0, times(transposed, acceleration), c, rate), -m, load))
        for axis in range(3):
            x, y, z = times(transposed, read(turns, 9 * node + axis, 3))
            write(springs, 9 * node + 3 * axis, (m * kappa**2 * x, m * kappa**2 * y, m * kappa**2 * z))
            springs[9 * node + 4 * axis] += m * kappa * c
        work += m * (dot(load, load) + omega**4 * dot(u, u) + NEGLIGIBLE_ACCELERATION**2) / (kappa**2 + omega**2)
    return springs, residual, work
