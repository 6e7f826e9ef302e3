"""Preconditioned L-BFGS in float32. Every point that it returns has been checked against the energy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fleshfit.flesh.triples import ZERO, kernel

MEMORY = 6
# Energies are sums of float32 terms. A change below this share of their size says nothing, so the slope decides there
# (Hager and Zhang, 2005).
ROUND_OFF = 1e-5


class Point(NamedTuple):
    x: np.ndarray
    energy: float
    energy_size: float  # the sum of the magnitudes of the energy's terms
    gradient: np.ndarray
    inverted: int


class History:
    """The latest steps and their changes of gradient. It can serve one search after another, of like curvature."""

    def __init__(self, size: int) -> None:
        self.steps, self.changes = np.empty((2, MEMORY, size), np.float32)
        self.curvatures, self.weights = np.empty((2, MEMORY), np.float32)
        self.pairs = 0

    def forget(self) -> None:
        self.pairs = 0

    def add(self, start: Point, end: Point) -> None:
        slot = self.pairs % MEMORY
        curvature = _differences(start.x, end.x, start.gradient, end.gradient, self.steps[slot], self.changes[slot])
        self.curvatures[slot], self.pairs = curvature, self.pairs + 1 if curvature > 0 else 0

    def direction(self, gradient: np.ndarray, precondition: Callable[[np.ndarray], None]) -> tuple[np.ndarray, float]:
        """The quasi-Newton step, and its decrement."""
        kept = self.steps, self.changes, self.curvatures, self.weights, self.pairs
        direction = _first_loop(gradient, *kept)
        precondition(direction)
        return direction, _second_loop(gradient, *kept, direction)


def descend(
    evaluate: Callable[[np.ndarray], Point],
    precondition: Callable[[np.ndarray], None],
    history: History,
    point: Point,
    tolerance: float,
    max_iterations: int,
) -> tuple[Point, int, bool]:
    """The point reached, the iterations spent, and whether the decrement fell below `tolerance`."""
    for iteration in range(max_iterations + 1):
        direction, decrement = history.direction(point.gradient, precondition)
        if 0 <= decrement <= tolerance:
            return point, iteration, True
        if iteration == max_iterations:
            break
        reached = _line_search(evaluate, point, direction, decrement) if decrement > 0 else None
        if reached is None:
            return point, iteration + 1, False
        history.add(point, reached)
        point = reached
    return point, max_iterations, False


def _line_search(
    evaluate: Callable[[np.ndarray], Point], start: Point, direction: np.ndarray, decrement: float
) -> Point | None:
    length = 1.0
    for _ in range(12):
        trial = evaluate(start.x + np.float32(length) * direction)
        rise = trial.energy - start.energy
        if abs(rise) <= ROUND_OFF * start.energy_size:
            rise = length * (_inner(trial.gradient, direction) - decrement) / 2
        if rise <= -1e-4 * length * decrement:
            return trial
        lowest = length * decrement / (2 * (rise + length * decrement))  # of the parabola
        length *= lowest if lowest > 0.2 else 0.2
    return None


@kernel
def _inner(a: np.ndarray, b: np.ndarray) -> float:
    total = ZERO
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _add_scaled(target: np.ndarray, factor: float, vector: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += factor * vector[i]


@kernel
def _differences(
    x: np.ndarray, new_x: np.ndarray, g: np.ndarray, new_g: np.ndarray, step: np.ndarray, change: np.ndarray
) -> float:
    for i in range(len(x)):
        step[i], change[i] = new_x[i] - x[i], new_g[i] - g[i]
    return _inner(step, change)


@kernel
def _first_loop(
    gradient: np.ndarray,
    steps: np.ndarray,
    changes: np.ndarray,
    curvatures: np.ndarray,
    weights: np.ndarray,
    pairs: int,
) -> np.ndarray:
    direction = np.empty_like(gradient)
    for i in range(len(gradient)):
        direction[i] = -gradient[i]
    for pair in range(pairs - 1, max(pairs - MEMORY, 0) - 1, -1):
        slot = pair % MEMORY
        weights[slot] = _inner(steps[slot], direction) / curvatures[slot]
        _add_scaled(direction, -weights[slot], changes[slot])
    return direction


@kernel
def _second_loop(
    gradient: np.ndarray,
    steps: np.ndarray,
    changes: np.ndarray,
    curvatures: np.ndarray,
    weights: np.ndarray,
    pairs: int,
    direction: np.ndarray,
) -> float:
    for pair in range(max(pairs - MEMORY, 0), pairs):
        slot = pair % MEMORY
        _add_scaled(direction, weights[slot] - _inner(changes[slot], direction) / curvatures[slot], steps[slot])
    return -_inner(gradient, direction)
