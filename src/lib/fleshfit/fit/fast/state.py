"""The unknowns of a fit, and the normal equations of one Gauss-Newton step in them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class State:
    """As one vector: translation, pose, betas."""

    translation: np.ndarray  # (3,)
    pose: np.ndarray  # (joints, 3)
    betas: np.ndarray  # (components,)

    @property
    def first_beta(self) -> int:
        return 3 + self.pose.size

    @property
    def size(self) -> int:
        return self.first_beta + len(self.betas)

    def moved(self, step: np.ndarray) -> State:
        translation, pose, betas = np.split(step, [3, self.first_beta])
        return State(self.translation + translation, self.pose + pose.reshape(-1, 3), self.betas + betas)

    def with_components(self, count: int) -> State:
        return replace(self, betas=np.pad(self.betas[:count], (0, max(count - len(self.betas), 0))))


@dataclass(frozen=True, eq=False)
class Quadratic:
    """A cost near the present state: cost + 2 gradient·step + step·hessian·step. Terms add."""

    cost: float
    gradient: np.ndarray
    hessian: np.ndarray

    @staticmethod
    def of_residuals(residuals: np.ndarray, jacobian: np.ndarray) -> Quadratic:
        gradient, hessian = residuals.astype(jacobian.dtype) @ jacobian, jacobian.T @ jacobian
        return Quadratic(float(residuals @ residuals), gradient.astype(float), hessian.astype(float))

    def __add__(self, other: Quadratic) -> Quadratic:
        return Quadratic(self.cost + other.cost, self.gradient + other.gradient, self.hessian + other.hessian)

    def step(self, damping: np.ndarray) -> np.ndarray:
        return -np.linalg.solve(self.hessian + np.diag(damping), self.gradient)
