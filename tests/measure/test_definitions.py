import numpy as np
import pytest

from fleshfit.core.errors import FleshfitError
from fleshfit.fit.from_measurements.generator import Generator
from fleshfit.measure.definitions import load_definitions
from fleshfit.measure.quantities import parse_measurements
from fleshfit.measure.reference import reference_table
from fleshfit.measure.tape import Tape
from fuzzing import fuzz


@pytest.fixture
def documented(root, tmp_path):
    """The example in the manual."""
    path = tmp_path / "mine.yaml"
    path.write_text((root / "docs/measurements.md").read_text("utf-8").split("```yaml\n")[1].split("```")[0])
    return path


def test_the_manuals_table_is_current(root):
    assert reference_table(load_definitions()) in (root / "docs/measurements.md").read_text("utf-8")


def test_a_users_measurement_is_read_and_can_be_asked_for(model, documented):
    mine = load_definitions(documented)
    values = Tape(model, mine).measure(model.template)
    assert values["knee"] < values["mid_thigh"] < values["thigh"]
    generated = Generator(model, definitions=mine).generate(parse_measurements(["mid_thigh=60cm"], definitions=mine))
    assert Tape(model, mine).measure(generated.body.shaped.vertices)["mid_thigh"] == pytest.approx(0.6, abs=1e-4)
    assert generated.measurements["thigh"] > 0.6


def test_the_environment_adds_definitions_everywhere(model, documented, monkeypatch):
    monkeypatch.setenv("FLESHFIT_DEFINITIONS", str(documented))
    assert "mid_thigh" in Tape(model).names
    assert np.isfinite(Tape(model).values(model.template)).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("measurements: {a: {kind: girth, points: [naval], part: trunk}}", "unknown landmark 'naval'"),
        ("measurements: {a: {kind: girth, points: navel}}", "needs 'part'"),
        ("measurements: {a: {kind: round}}", "unknown kind"),
        ("measurements: {a: {kind: volume, colour: red}}", "unknown field"),
        ("measurements: {weight: {kind: volume}}", "taken"),
        ("measurements: {a: {kind: extent, points: navel, part: trunk, along: y}}", "must lie in the cut"),
        ("measurements: {a: {kind: girth, points: navel, part: trunk, normal: [0, 0, 0]}}", "no direction"),
        ("measurements: {a: {kind: girth, points: navel, part: head}}", "misses its part"),
        ("landmarks: {far: 999999}", "vertices run from"),
        ("parts: {tail: {joints: [tail]}}", "unknown joint"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
)
def test_a_bad_definition_is_named(model, tmp_path, text, cause):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(FleshfitError, match=cause):
        Tape(model, load_definitions(tmp_path / "bad.yaml"))


def test_damaged_definitions_are_read_or_refused(documented):
    assert fuzz("fleshfit.measure.definitions:load_definitions", documented, 300) > 0
