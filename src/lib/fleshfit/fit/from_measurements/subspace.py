"""The few directions in shape space that measurements can call for.

The likeliest shape for any measurements lies along the columns of Σ Jᵀ, and J changes little from body to body.
Shaping a body is bound by memory, so searching only there is several times faster than searching everywhere.
"""

from __future__ import annotations

import numpy as np

from fleshfit.body.model import SEXES, BodyModel, ShapePrior
from fleshfit.body.symmetry import FLIP_X, mirror_map
from fleshfit.measure.tape import Tape

_SPARE_DIRECTIONS = 24
_SIMD_WIDTH = 32


def measurable_subspace(tape: Tape) -> tuple[np.ndarray, dict[str, ShapePrior]]:
    """An orthonormal basis (components, directions), and each sex's prior on coefficients in that basis."""
    symmetric = _symmetric_components(tape.model)
    priors = {sex: tape.model.shape_prior(sex) for sex in SEXES}
    columns = []
    for prior in priors.values():
        values, jacobian = tape.linearised(prior.mean)
        root = np.linalg.cholesky(prior.covariance)
        # Whitened, a fine distinction between two measurements counts as much as overall size.
        whitened = np.linalg.svd((jacobian * symmetric / values[:, None]) @ root, full_matrices=False)[2]
        columns += [root @ whitened.T, 1e3 * prior.mean[:, None]]
    count = -(-(len(tape.names) + _SPARE_DIRECTIONS) // _SIMD_WIDTH) * _SIMD_WIDTH
    directions = np.linalg.svd(np.hstack(columns)[symmetric], full_matrices=False)[0][:, :count]
    basis = np.zeros((len(symmetric), directions.shape[1]))
    basis[symmetric] = directions
    return basis, {
        sex: ShapePrior(prior.mean @ basis, np.linalg.inv(basis.T @ np.linalg.solve(prior.covariance, basis)))
        for sex, prior in priors.items()
    }


def _symmetric_components(model: BodyModel) -> np.ndarray:
    """The tape reads left limbs only, so components that trade left against right would make a lopsided body."""
    if model.source is not None:
        return np.ones(model.component_count, bool)
    some = slice(None, None, 20)
    mirrored = model.shape_dirs[mirror_map(model.template)[some]]
    return np.einsum("vik,i,vik->k", mirrored, FLIP_X, model.shape_dirs[some]) > 0
