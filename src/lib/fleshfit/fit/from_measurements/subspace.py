"""The few directions in shape space that measurements can call for.

The likeliest shape for any measurements lies along the columns of Σ Jᵀ, and J changes little from body to body.
Shaping a body is bound by memory, so searching only there is several times faster than searching everywhere.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fleshfit.body.model import SEXES, BodyModel, ShapePrior
from fleshfit.body.symmetry import mirror_map, parities
from fleshfit.measure.tape import Tape

_SPARE_DIRECTIONS = 24
_SIMD_WIDTH = 32
# Some measurements follow from others, as mass does from volume. What is left of them differs between processors.
_ROUND_OFF = 1e-5


@dataclass(frozen=True, eq=False)
class ShapeSpace:
    basis: np.ndarray  # (components, directions), orthonormal
    tape: Tape  # takes coefficients in that basis
    # By sex: the prior's mean and covariance, and the values and Jacobian there.
    starts: Mapping[str, tuple[np.ndarray, ...]]

    @classmethod
    def of(cls, basis: np.ndarray, tape: Tape, priors: Mapping[str, ShapePrior]) -> ShapeSpace:
        return cls(basis, tape, {sex: (p.mean, p.covariance, *tape.linearised(p.mean)) for sex, p in priors.items()})


def whole_space(tape: Tape) -> ShapeSpace:
    return ShapeSpace.of(np.eye(tape.model.component_count), tape, {sex: tape.model.shape_prior(sex) for sex in SEXES})


def measurable_subspace(tape: Tape) -> ShapeSpace:
    symmetric = _symmetric_components(tape.model)
    priors = {sex: tape.model.shape_prior(sex) for sex in SEXES}
    columns = []
    for prior in priors.values():
        values, jacobian = tape.linearised(prior.mean)
        root = np.linalg.cholesky(prior.covariance)
        # Whitened, a fine distinction between two measurements counts as much as overall size.
        _, sizes, whitened = np.linalg.svd((jacobian * symmetric / values[:, None]) @ root, full_matrices=False)
        columns += [root @ whitened[sizes > _ROUND_OFF * sizes[0]].T, 1e3 * prior.mean[:, None]]
    count = -(-(len(tape.names) + _SPARE_DIRECTIONS) // _SIMD_WIDTH) * _SIMD_WIDTH
    directions = np.linalg.svd(np.hstack(columns)[symmetric], full_matrices=False)[0][:, :count]
    basis = np.zeros((len(symmetric), directions.shape[1]))
    basis[symmetric] = directions
    narrowed = {
        sex: ShapePrior(prior.mean @ basis, np.linalg.inv(basis.T @ np.linalg.solve(prior.covariance, basis)))
        for sex, prior in priors.items()
    }
    return ShapeSpace.of(basis, tape.in_basis(basis), narrowed)


def _symmetric_components(model: BodyModel) -> np.ndarray:
    """The tape reads left limbs only, so components that trade left against right would make a lopsided body."""
    if model.source is not None:
        return np.ones(model.component_count, bool)
    return parities(model.shape_dirs, mirror_map(model.template), stride=20) > 0
