import pytest

from fleshfit.core.errors import FleshfitError
from fleshfit.measure.quantities import parse_measurement_line, parse_measurements


@pytest.mark.parametrize(
    "text",
    [
        *("height=175.26cm", "height=1.7526 m", "height=1752.6mm", "height=69in", "Height = 69 inches", 'height=69"'),
        *("height=175.26", "height=1.7526", "height=1752.6", "height=69", "height=175,26", "height=1.752,6 mm"),
        *("height=5'9\"", "height=5 ft 9 in", "height=5’9”", "stature_cm=175.26", "height=１７５.２６ｃｍ"),
    ],
)
def test_one_height_however_it_is_typed(text):
    assert parse_measurements([text]) == {"height": pytest.approx(1.7526)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("weight=70kg", {"mass": 70}),
        ("weight=154 lbs", {"mass": 69.853}),
        ("weight=11st", {"mass": 69.853}),
        ("volume=70L", {"volume": 0.07}),
        ("Waist circumference=34½ in", {"waist": 0.8763}),
        ("height=1,750 mm", {"height": 1.75}),
        ("height=1,750 m", {"height": 1.75}),
    ],
)
def test_other_quantities_and_spellings(text, expected):
    assert parse_measurements([text]) == pytest.approx(expected, rel=1e-5)


def test_a_default_unit_is_for_bare_lengths_only():
    assert parse_measurements(["waist=60", "hip=36in"], "cm") == pytest.approx({"waist": 0.6, "hip": 0.9144})
    with pytest.raises(FleshfitError, match="lb or 150 kg"):
        parse_measurements(["weight=150"], "cm")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["waist=60"], "60 cm or 60 in"),
        (["height=5.9"], "no adult's"),
        (["height=5.9ft"], "not a positive number"),
        (["height=-170cm"], "not a positive number"),
        (["height=0cm"], "not a positive number"),
        (["height=nan"], "not a positive number"),
        (["height=170-175"], "not a positive number"),
        (["height=70kg"], "is a length"),
        (["hieght=170cm"], "did you mean height"),
        (["height"], "name=value"),
        (["weight=70kg", "mass=71kg"], "twice"),
    ],
)
def test_what_is_unclear_is_refused(texts, cause):
    with pytest.raises(FleshfitError, match=cause):
        parse_measurements(texts)


def test_several_measurements_in_one_line():
    found = parse_measurement_line(" height = 1,70 m, arm_span=5' 8\";weight=70 kg,")
    assert found == pytest.approx({"height": 1.7, "arm_span": 1.7272, "mass": 70})
    assert parse_measurement_line("") == {}
