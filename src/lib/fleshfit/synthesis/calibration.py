"""Giving the model's shapes the distribution of real people: ANSUR II, less the rows that are kept for testing.

With the tape linearised as y = y₀ + J β, each person's shape is the prior conditioned on their measurements:

    K = Σ Jᵀ (J Σ Jᵀ + R)⁻¹        mean ← mean + K (ȳ − y₀)        Σ ← Σ − K J Σ + K cov(y) Kᵀ

So what the tape sees varies as in ANSUR II, and what it does not see varies as in Anny.
"""

from dataclasses import replace

import numpy as np

from fleshfit.body.model import SEXES, BodyModel, ShapePrior
from fleshfit.body.symmetry import mirror_map, parities
from fleshfit.measure.ansur import Survey
from fleshfit.measure.tape import Tape

# How far ANSUR's value may be from our tape's, as a share of it: (in the mean, from person to person). Our choice.
_SAME_DEFINITION = (0.002, 0.007)
_OTHER_DEFINITION = (0.08, 0.03)
# One density cannot suit everyone.
_MASS = (0.02, 0.015)
_ROUNDS = 4


def calibrated(model: BodyModel, survey: Survey) -> BodyModel:
    tape = Tape(model)
    tape = tape.only([name for name, definition in tape.definitions.measurements.items() if definition.ansur])
    return replace(model, sex_priors={sex: _calibrated_prior(tape, survey, sex) for sex in SEXES})


def _calibrated_prior(tape: Tape, survey: Survey, sex: str) -> ShapePrior:
    model, definitions = tape.model, tape.definitions.measurements.values()
    people = np.array([survey.total(definition.ansur)[survey.training(sex)] for definition in definitions])
    shares = [_MASS if d.density else _SAME_DEFINITION if d.matches_ansur else _OTHER_DEFINITION for d in definitions]
    bias, scatter = np.transpose(shares) * people.mean(1)
    # The tape reads left limbs only, which must not make the average person lopsided.
    symmetric = parities(model.shape_dirs, mirror_map(model.template)) > 0
    prior = model.shape_prior(sex)

    def gain(jacobian: np.ndarray, spread: np.ndarray) -> np.ndarray:
        shared = jacobian @ prior.covariance
        return np.linalg.solve(shared @ jacobian.T + np.diag(spread**2), shared).T

    mean = prior.mean
    for _ in range(_ROUNDS):
        values, jacobian = tape.linearised(mean)
        jacobian = jacobian * symmetric
        mean = prior.mean + gain(jacobian, bias) @ (people.mean(1) - values + jacobian @ (mean - prior.mean))
    k = gain(jacobian, scatter)
    covariance = prior.covariance - k @ jacobian @ prior.covariance + k @ np.cov(people) @ k.T
    return ShapePrior(mean, (covariance + covariance.T) / 2)
