from dataclasses import replace

import numpy as np
import pytest

from fleshfit.measure.ansur import load_ansur
from fleshfit.measure.population import Population
from fleshfit.measure.statistics import derive_statistics, shipped_statistics


def test_conditioning_on_one_of_two_measurements_by_hand():
    covariance = np.array([[0.01, 0.012], [0.012, 0.04]])  # deviations 0.1 and 0.2, correlation 0.6
    population = Population(("a", "b"), np.log([1.0, 2.0]), covariance, covariance, {})
    values, spreads = population.expected({"a": np.exp(0.2)})
    assert values == pytest.approx([np.exp(0.2), 2 * np.exp(0.24)])
    assert spreads == pytest.approx([0, 0.16], abs=1e-8)
    assert population.distance({"a": np.exp(0.2)}) == pytest.approx(2)
    assert population.widened("a", 2).distance({"a": np.exp(0.2)}) == pytest.approx(1)


def test_the_shipped_statistics_owe_nothing_to_the_held_out_rows(public):
    survey = load_ansur()
    assert [(survey.sex == sex).sum() for sex in ("female", "male")] == [1986, 4082]
    assert survey.held_out[[0, 5, 1986, 1991]].all()
    assert (survey.columns["stature"][0], survey.columns["weightkg"][0]) == pytest.approx((1.56, 65.7))
    spoilt = {name: np.where(survey.held_out, 2 * column, column) for name, column in survey.columns.items()}
    derived, shipped = derive_statistics(replace(survey, columns=spoilt)), shipped_statistics()
    assert derived["names"] == shipped["names"]
    for sex in ("female", "male"):
        for key in ("people", "log_mean", "log_covariance"):
            assert np.allclose(derived[sex][key], shipped[sex][key], rtol=1e-5, atol=2e-8)
