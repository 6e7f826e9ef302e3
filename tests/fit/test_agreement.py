import numpy as np
import pytest
from scipy import stats

from fleshfit.fit.agreement import agreements


def test_bias_and_limits_by_hand_and_the_interval_as_scipy_has_it():
    fitted = {"a": {"waist": 0.81, "hip": 1.0}, "b": {"waist": 0.92}, "c": {"waist": 1.03}, "x": {"waist": 9.0}}
    taped = {"a": {"waist": 0.8}, "b": {"waist": 0.9}, "c": {"waist": 1.0}, "y": {"waist": 9.0}}
    (waist,) = agreements(fitted, taped)
    assert waist.bias == pytest.approx(0.02)
    assert waist.limits == pytest.approx((0.0004, 0.0396))
    interval = stats.ttest_1samp([0.01, 0.02, 0.03], 0).confidence_interval()
    assert waist.bias + waist.bias_margin == pytest.approx(interval.high)


def test_one_person_has_a_bias_but_no_limits():
    (waist,) = agreements({"a": {"waist": 0.81}}, {"a": {"waist": 0.8}})
    assert waist.bias == pytest.approx(0.01)
    assert np.isnan([*waist.limits, waist.bias_margin]).all()
