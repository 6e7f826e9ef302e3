"""What real adults measure: for each sex, one normal distribution of the logarithms of all measurements.

ANSUR II gives the measurements that it has. Where its definition differs from ours, the open model gives the mean
and ANSUR the spread about it; the measurements that it lacks follow the others as they do on the open model.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from fleshfit.body.loading import load_model
from fleshfit.body.model import SEXES
from fleshfit.measure.definitions import Definitions
from fleshfit.measure.statistics import shipped_statistics
from fleshfit.measure.tape import Tape

# Relative scatter added to each measurement, so that none is an exact function of others. Our own choice.
_SCATTER_MATCHED = 0.003
_SCATTER_OTHERWISE = 0.01


@dataclass(frozen=True, eq=False)
class Population:
    names: tuple[str, ...]
    log_mean: np.ndarray  # (names,)
    log_covariance: np.ndarray  # (names, names)
    model_log_covariance: np.ndarray  # the same on the open model, which knows what geometry ties together
    ansur_offsets: Mapping[str, float]  # ours minus ANSUR's, for each measurement that ANSUR has

    def expected(self, given: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest value of every measurement once some are known, and its relative standard deviation."""
        known, deviations = self._deviations(given)
        across = self.log_covariance[known]
        gains = np.linalg.solve(across[:, known], across)
        variances = self.log_covariance.diagonal() - (gains * across).sum(0)
        return np.exp(self.log_mean + deviations @ gains), np.sqrt(np.maximum(variances, 0))

    def distance(self, given: Mapping[str, float]) -> float:
        """How unusual these values are together, in standard deviations (the Mahalanobis distance)."""
        known, deviations = self._deviations(given)
        return float(np.sqrt(deviations @ np.linalg.solve(self.log_covariance[known][:, known], deviations)))

    def log_likelihood(self, given: Mapping[str, float]) -> float:
        """Up to a constant that all populations share."""
        known, _ = self._deviations(given)
        return -(self.distance(given) ** 2 + np.linalg.slogdet(self.log_covariance[known][:, known])[1]) / 2

    def widened(self, name: str, factor: float) -> Population:
        """With `factor` times the spread in one measurement, and the others still in proportion to it."""
        at = self.names.index(name)
        column = self.log_covariance[at]
        covariance = self.log_covariance + (factor**2 - 1) * np.outer(column, column) / column[at]
        return replace(self, log_covariance=covariance)

    def _deviations(self, given: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
        known = np.array([self.names.index(name) for name in given], dtype=int)
        return known, np.log(list(given.values())) - self.log_mean[known]


@lru_cache(maxsize=4)
def populations(definitions: Definitions) -> Mapping[str, Population]:
    """The women and the men."""
    tape = Tape(load_model(), definitions)
    return {sex: _population(tape, sex) for sex in SEXES}


def _population(tape: Tape, sex: str) -> Population:
    statistics = shipped_statistics()
    survey_mean, survey_covariance = (np.array(statistics[sex][key]) for key in ("log_mean", "log_covariance"))
    surveyed = np.array([tape.names.index(name) for name in statistics["names"]])
    matches = np.array([tape.definitions.measurements[name].matches_ansur for name in statistics["names"]])
    matched = surveyed[matches]
    scatter = np.full(len(tape.names), _SCATTER_OTHERWISE**2)
    scatter[matched] = _SCATTER_MATCHED**2

    prior = tape.model.shape_prior(sex)
    values, jacobian = tape.linearised(prior.mean)
    slopes = jacobian / values[:, None]
    geometric = slopes @ prior.covariance @ slopes.T
    modelled = geometric + np.diag(scatter)

    def regression(on: np.ndarray) -> np.ndarray:
        return np.linalg.solve(modelled[on][:, on], modelled[on]).T

    mean = np.log(values) + regression(matched) @ (survey_mean[matches] - np.log(values[matched]))
    # An offset between two definitions keeps the spread in millimetres, so it scales the spread of the logarithm.
    ratios = np.exp(survey_mean - mean[surveyed])
    observed = survey_covariance * np.outer(ratios, ratios) + np.diag(scatter[surveyed])
    gains = regression(surveyed)
    covariance = modelled + gains @ (observed - modelled[surveyed][:, surveyed]) @ gains.T
    offsets = np.where(matches, 0, np.exp(mean[surveyed]) - np.exp(survey_mean))
    return Population(
        tape.names,
        mean,
        covariance,
        geometric + _SCATTER_MATCHED**2 * np.eye(len(mean)),
        dict(zip(statistics["names"], offsets.tolist())),
    )
