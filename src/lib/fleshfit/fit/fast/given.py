"""Tape measurements that the user gave, as a constraint on the shape."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fleshfit.fit.fast.puppet import Puppet
from fleshfit.fit.fast.state import Quadratic, State
from fleshfit.measure.tape import Tape

_RELATIVE_SPREAD = 2e-5
_FINE_DETAIL = 0.003  # m, RMS for one standard deviation of a component


@dataclass(frozen=True, eq=False)
class GivenTerm:
    tape: Tape  # of the given measurements only
    targets: np.ndarray

    def __call__(self, state: State) -> Quadratic:
        errors, by_beta = self._relative_errors(state.betas)
        jacobian = np.pad(by_beta, ((0, 0), (state.first_beta, 0)))
        return Quadratic.of_residuals(errors / _RELATIVE_SPREAD, jacobian / _RELATIVE_SPREAD)

    def imposed(self, puppet: Puppet, state: State) -> State:
        """The state, with what little a fit has left of the errors taken out."""
        return replace(state, betas=state.betas + self._change(puppet, state.betas, None))

    def kept_by(self, puppet: Puppet, betas: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The offsets, plus the change of shape that brings the measurements back to their given values."""
        change = self._change(puppet, betas, offsets).astype(np.float32)
        return offsets + np.tensordot(puppet.skin.points.shape_dirs, change, 1)

    def _change(self, puppet: Puppet, betas: np.ndarray, offsets: np.ndarray | None) -> np.ndarray:
        """Newton's method, each step the least motion of the skin; fine detail is spared, or it would cut a groove."""
        freedom = 1 / np.sqrt(puppet.fine.rigged.mobility[-len(betas) :] + _FINE_DETAIL**2)
        change = np.zeros(len(betas))
        for _ in range(20):
            errors, jacobian = self._relative_errors(betas + change, offsets)
            if np.abs(errors).max() < _RELATIVE_SPREAD:
                break
            step = freedom * np.linalg.lstsq(jacobian * freedom, -errors, rcond=1e-3)[0]
            change += step / max(1, np.abs(step).max())
        return change

    def _relative_errors(self, betas: np.ndarray, offsets: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        values, jacobian = self.tape.linearised(betas, offsets)
        return values / self.targets - 1, jacobian / self.targets[:, None]
