import re

import numpy as np
import pytest

from fleshfit.body.loading import load_model
from fleshfit.body.symmetry import mirror_map, mirrored
from fleshfit.core.archives import read_arrays
from fleshfit.core.errors import FleshfitError
from fleshfit.fit.from_measurements.generator import Generator, generate_body
from fleshfit.fit.from_measurements.patent import generate_by_patent
from fleshfit.measure.ansur import load_ansur
from fleshfit.measure.tape import PATENT_NAMES, Tape

TABLE_4 = {
    "height": 1.676,
    "arm_span": 1.66,
    "crotch_height": 0.755,
    "chest": 0.905,
    "waist": 0.85,
    "hip_at_crotch": 0.92,
}


@pytest.fixture(scope="module")
def generator(model):
    return Generator(model)


@pytest.fixture(scope="module")
def strangers(root, generator):
    """The measurements of bodies from full Anny, which the model cannot reproduce exactly."""
    return [
        generator.tape.measure(read_arrays(path)["t_pose_vertices"]) for path in sorted(root.glob("data/truth/*.npz"))
    ]


def off_mesh(body, names):
    return Tape(body.model).only(list(names)).measure(body.shaped.vertices)


def test_the_patents_example_is_met_by_a_symmetric_body(model, generator):
    generated = generator.generate(TABLE_4, "male")
    vertices = generated.body.shaped.vertices
    assert generated.problem is None
    assert off_mesh(generated.body, TABLE_4) == pytest.approx(TABLE_4, abs=2e-5)
    assert generated.measurements == pytest.approx(generator.tape.measure(vertices), rel=1e-5)
    assert np.allclose(vertices, mirrored(vertices, mirror_map(model.template)), atol=1e-5)
    assert np.array_equal(generated.body.betas, generator.generate(TABLE_4, "male").body.betas)


def test_any_subset_of_a_strangers_measurements_is_met(generator, strangers):
    rng = np.random.default_rng(0)
    assert strangers
    for values in strangers:
        for count in (1, 2, 5, 8, len(values)):
            wanted = {str(name): values[name] for name in rng.permutation(list(values))[:count]}
            generated = generator.generate(wanted)
            assert generated.problem is None
            assert off_mesh(generated.body, wanted) == pytest.approx(wanted, rel=1e-3, abs=2e-4)


@pytest.mark.parametrize("sex", ["female", "male", None])
def test_height_and_weight_alone_cover_the_adult_range(generator, sex):
    for height in (1.40, 1.72, 2.05):
        waists = []
        for bmi in (15, 25, 45):
            generated = generator.generate({"height": height, "mass": bmi * height**2}, sex)
            assert generated.problem is None
            assert 0.9 < generated.measurements["arm_span"] / height < 1.15
            waists.append(generated.measurements["waist"] / height)
        assert 0.28 < waists[0] < 0.45 < waists[1] < 0.58 < waists[2] < 0.9


def test_sex_is_used_if_given_and_inferred_if_the_values_tell(generator):
    woman, man, either = (
        generator.generate({"height": 1.7, "mass": 70}, sex).measurements for sex in ("female", "male", None)
    )
    assert woman["hip"] > either["hip"] > man["hip"]
    assert woman["neck"] < either["neck"] < man["neck"]
    telling = {name: woman[name] for name in ("height", "hip", "neck", "waist")}
    assert generator.generate(telling).measurements["wrist"] == pytest.approx(woman["wrist"], abs=0.002)


@pytest.mark.parametrize(
    ("wanted", "culprit", "cause"),
    [
        ({"height": 175.0}, "height", "impossible for an adult"),
        ({"height": 1.7, "mass": 400.0}, "mass", "impossible for an adult"),
        ({"height": 1.7, "arm_span": 2.3}, "arm_span", "contradicts height"),
        ({"hip": 0.9, "thigh": 0.8}, "thigh", "contradicts hip"),
        ({"arm_span": 1.7, "arm_length": 0.78}, "arm_length", "contradicts arm_span.*less than by hand"),
    ],
)
def test_an_impossible_request_is_named_with_a_value_that_works(generator, wanted, culprit, cause):
    generated = generator.generate(wanted)
    assert re.match(f"{culprit} .*{cause}", generated.problem)
    nearest = float(re.search(r"nearest possible: ([\d.]+)", generated.problem)[1]) / (1 if culprit == "mass" else 100)
    assert off_mesh(generated.body, wanted) == pytest.approx({**wanted, culprit: nearest}, rel=1e-3)
    assert generator.generate({**wanted, culprit: nearest}).problem is None
    assert generator.generate({**wanted, culprit: 1.04 * nearest}).problem is not None


def test_wild_requests_still_give_human_bodies(generator, strangers):
    rng = np.random.default_rng(0)
    for _ in range(25):
        wanted = {
            str(name): strangers[0][name] * rng.lognormal(0, 1) for name in rng.permutation(generator.tape.names)[:4]
        }
        generated = generator.generate(wanted)
        values = generated.measurements
        assert generated.problem is not None
        assert 1.2 < values["height"] < 2.3
        assert 12 < values["mass"] / values["height"] ** 2 < 65


def test_unusable_requests_raise(model, generator):
    for wanted, sex in (({"tail": 1.0}, None), ({"height": np.nan}, None), ({"height": 1.7}, "tall")):
        with pytest.raises(FleshfitError):
            generator.generate(wanted, sex)
    with pytest.raises(FleshfitError, match="nearest possible"):
        generate_body(model, {"height": 3.0})


def test_a_model_with_too_few_components_says_so(model):
    assert "beyond this body model" in Generator(model.truncated(2)).generate(TABLE_4).problem


@pytest.mark.parametrize("layout", ["smpl", "smplx"])
def test_a_users_model(smpl_files, layout):
    body = generate_body(load_model(smpl_files[layout]), TABLE_4, "male")
    assert off_mesh(body, TABLE_4) == pytest.approx(TABLE_4, abs=1e-4)


def test_the_patents_recipe_comes_within_a_millimetre(model, strangers):
    wanted = {name: strangers[0][name] for name in PATENT_NAMES}
    assert off_mesh(generate_by_patent(model, wanted), wanted) == pytest.approx(wanted, abs=1e-3)


def test_what_is_not_given_is_as_close_to_real_people_as_a_regression(public, generator):
    survey, six = load_ansur(), ("height", "crotch_height", "arm_span", "chest", "waist", "hip")
    known = generator.tape.definitions.measurements
    inputs = np.column_stack([survey.total(known[name].ansur) for name in six])
    training, tested = survey.training("female"), np.flatnonzero(survey.held_out & (survey.sex == "female"))[:150]
    bodies = [generator.generate(dict(zip(six, inputs[row], strict=True)), "female").measurements for row in tested]
    inputs = np.column_stack([inputs, np.ones(len(inputs))])
    for name in ("thigh", "waist_width", "neck", "calf", "mass"):
        real = survey.total(known[name].ansur)
        linear = inputs[tested] @ np.linalg.lstsq(inputs[training], real[training])[0]
        ours = [body[name] for body in bodies]
        assert np.abs(ours - real[tested]).mean() < 1.1 * np.abs(linear - real[tested]).mean(), name
