import numpy as np
import pytest

from fleshfit.core.errors import FleshfitError
from fleshfit.fit.capture.frame import is_normalised
from fleshfit.fit.known import Known
from fleshfit.fit.scale import Scale, ScaleFinder, UnknownScaleError


@pytest.mark.parametrize(("stature", "unit"), [(1.41, "m"), (204, "cm"), (1730, "mm"), (55.5, "in"), (80, "in")])
def test_an_adult_s_height_shows_the_unit(stature, unit):
    assert ScaleFinder(Known(), False).final(stature).unit == unit


@pytest.mark.parametrize(("stature", "normalised"), [(1.0, False), (5.7, False), (17.3, False), (2.0, True)])
def test_any_other_scale_needs_the_height(stature, normalised):
    with pytest.raises(UnknownScaleError, match="--measure height="):
        ScaleFinder(Known(), normalised).final(stature)
    assert ScaleFinder(Known({"height": 1.7}), normalised).final(stature) == Scale(1.7 / stature, None)


def test_a_given_height_overrules_a_found_unit_only_if_far_from_it_and_never_a_given_one():
    assert ScaleFinder(Known({"height": 1.7}), False).final(1.73).unit == "m"
    assert ScaleFinder(Known({"height": 1.7}), False).final(1.45).unit is None
    assert ScaleFinder(Known({"height": 1.7}, unit="unknown"), False).final(1.73).unit is None
    assert ScaleFinder(Known({"height": 1.7}, unit="m"), True).final(1.0).unit == "m"


def test_overruling_a_found_unit_is_doubted_unless_the_user_calls_the_unit_unknown():
    assert "shows 172.0 cm if it is in mm" in ScaleFinder(Known({"height": 1.62}), False).final(1720).doubt
    assert not ScaleFinder(Known({"height": 1.62}, unit="unknown"), False).final(1720).doubt


def test_scans_scaled_to_a_unit_box_or_ball_are_told_from_metres():
    points = np.random.default_rng(0).uniform([-0.5, 0, -0.2], [0.5, 1.73, 0.2], (5000, 3))
    centred = points - points.mean(axis=0)
    assert not is_normalised(points) and not is_normalised(centred)
    for scaled in (2 * points / np.ptp(points[:, 1]), centred / np.linalg.norm(centred, axis=1).max()):
        assert is_normalised(scaled.astype(np.float32).astype(float))
    assert is_normalised(0.999 * centred / np.linalg.norm(centred, axis=1).max())


@pytest.mark.parametrize(
    ("known", "cause"),
    [
        ({"unit": "ft"}, "unknown unit"),
        ({"up": "w"}, "unknown axis"),
        ({"up": "Z", "facing": "-z"}, "different axes"),
        ({"measurements": {"waist": 85.0}}, "no adult's"),
        ({"measurements": {"tail": 0.3}}, "unknown measurement"),
    ],
)
def test_impossible_hints_are_named(known, cause):
    with pytest.raises(FleshfitError, match=cause):
        Known(**known)
