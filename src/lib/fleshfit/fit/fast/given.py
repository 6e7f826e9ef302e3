"""Tape measurements that the user gave, as a constraint on the shape."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fleshfit.fit.fast.puppet import Puppet
from fleshfit.fit.fast.state import Quadratic, State
from fleshfit.measure.tape import Tape

_RELATIVE_SPREAD = 2e-5


@dataclass(frozen=True, eq=False)
class GivenTerm:
    tape: Tape  # of the given measurements only
    targets: np.ndarray

    def __call__(self, state: State) -> Quadratic:
        errors, by_beta = self._relative_errors(state.betas)
        jacobian = np.pad(by_beta, ((0, 0), (state.first_beta, 0)))
        return Quadratic.of_residuals(errors / _RELATIVE_SPREAD, jacobian / _RELATIVE_SPREAD)

    def kept_by(self, puppet: Puppet, betas: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The offsets, plus the least change of shape that brings the measurements back to their given values."""
        freedom = 1 / np.sqrt(puppet.fine.rigged.mobility[-len(betas) :] + 1e-7)
        for _ in range(4):
            errors, jacobian = self._relative_errors(betas, offsets)
            change = freedom * np.linalg.lstsq(jacobian * freedom, -errors, rcond=1e-3)[0]
            offsets = offsets + np.tensordot(puppet.skin.points.shape_dirs, change.astype(np.float32), 1)
        return offsets

    def _relative_errors(self, betas: np.ndarray, offsets: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        values, jacobian = self.tape.linearised(betas, offsets)
        return values / self.targets - 1, jacobian / self.targets[:, None]
