import numpy as np
import pytest

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.tissue.default import TissueSettings, suggest_tissue
from fleshfit.tissue.distance import open_shape
from fleshfit.tissue.files import load_tissue, save_tissue
from fleshfit.tissue.parameters import HIGH, LOW, Tissue, uniform_tissue
from fleshfit.tissue.published import published_tissue
from fleshfit.tissue.references import Reference, add_reference, load_references, save_references, shipped_references
from fuzzing import fuzz


@pytest.fixture
def tissue_file(tmp_path):
    save_tissue(tmp_path / "tissue.toml", uniform_tissue())
    return tmp_path / "tissue.toml"


@pytest.fixture
def reference_file(tmp_path, model):
    people = [
        Reference.of(name, Body(model, np.array([beta, -0.5])), uniform_tissue())
        for name, beta in (("ann", 1.5), ("bo", 2.5))
    ]
    save_references(tmp_path / "references.toml", people)
    return tmp_path / "references.toml"


def change_last(path, old, new):
    before, found, after = path.read_text().rpartition(old)
    assert found
    path.write_text(before + new + after)


@pytest.mark.parametrize("values", [published_tissue(31, 1).values, np.tile(LOW, (42, 1)), np.tile(HIGH, (42, 1))])
def test_tissue_comes_back(tmp_path, values):
    save_tissue(tmp_path / "t.toml", Tissue(values))
    assert load_tissue(tmp_path / "t.toml").values == pytest.approx(values, rel=1e-4)


def test_a_file_as_people_edit_it(tissue_file):
    head, rows = tissue_file.read_text().split("[points]\n")
    rows = [row for row in rows.splitlines() if not row.startswith("belly")][::-1]
    text = "\n".join([head, "[points]  # mine", "belly=[2,4e0,0.4,1,60,]", *rows])
    tissue_file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    expected = uniform_tissue().edited(
        "belly", young_normal=2e3, young_tangent=4e3, poisson=0.4, saturation=1, thickness=0.06
    )
    assert load_tissue(tissue_file).values == pytest.approx(expected.values)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("30]", "0.03]", "thickness_mm at ankle is 0.03, outside 5 to 100"),
        ("3.5,", "3500,", "young_tangent_kpa at ankle is 3500"),
        ("0.45", "0,45", "ankle has 6 values"),
        ("0.45", "nan", "ankle must be a list of finite numbers"),
        ("0.45", "true", "ankle must be a list of finite numbers"),
        ("ankle", "ankel", "unknown control point 'ankel'"),
        ("ankle", "# ankle", "lacks the control point ankle"),
        ("ankle", "belly", "cannot be read as TOML.*line"),
        ("format_version = 1", "format_version = 2", "format version 2"),
        ("fleshfit tissue", "fleshfit references", "not a fleshfit tissue file"),
        ("thickness_mm", "thickness_m", "columns must be"),
    ],
)
def test_bad_tissue_is_named(tissue_file, old, new, message):
    change_last(tissue_file, old, new)
    with pytest.raises(FileError, match=message):
        load_tissue(tissue_file)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('model = "open', 'model = "smpl', r"subject 2 \(bo\): made for body model smpl.*, not open"),
        ("30]", "300]", r"subject 2 \(bo\): thickness_mm at ankle is 300"),
        ('"bo"', '"ann"', r"subject 2 \(ann\): an earlier subject has that name"),
        ('name = "bo"', "", r"subject 2 \(no name\): lacks name"),
        ("source", "sauce", r"subject 2 \(bo\): has the unknown key 'sauce'"),
        ("2.5,", "0," * 300, r"subject 2 \(bo\): has 301 betas"),
        ("2.5,", "1e9,", r"subject 2 \(bo\): has a beta of 1e\+09"),
    ],
)
def test_a_bad_subject_is_named(reference_file, old, new, message):
    change_last(reference_file, old, new)
    with pytest.raises(FileError, match=message):
        load_references(reference_file)


def test_adding_keeps_what_was_typed_and_refuses_a_name_twice(reference_file, model):
    change_last(reference_file, 'name = "bo"', 'name = "bo"  # scanned in May')
    before = reference_file.read_text()
    third = Reference.of('Zoë "Z" \\ 王', Body(model, np.array([0.25])), published_tissue(22, 1), "a study")
    add_reference(reference_file, third)
    added = reference_file.read_text(encoding="utf-8")
    assert added.startswith(before)
    *_, last = load_references(reference_file)
    assert (last.name, last.source) == (third.name, "a study") and np.array_equal(last.betas, third.betas)
    with pytest.raises(FleshfitError, match="an earlier subject has that name"):
        add_reference(reference_file, third)
    assert reference_file.read_text(encoding="utf-8") == added


def test_a_subject_can_take_the_place_of_its_earlier_estimate(tmp_path, model):
    path, body = tmp_path / "lab.toml", Body(model, np.random.default_rng(0).normal(size=16))
    for name in ("ann", "bob"):
        add_reference(path, Reference.of(name, body, published_tissue(23.4, 1)))
    better = Reference.of("ann", body, uniform_tissue(thickness=0.02))
    add_reference(path, better, replacing=load_references(path)[0])
    bob, ann = load_references(path)
    assert (bob.name, ann.name) == ("bob", "ann")
    np.testing.assert_allclose(ann.tissue.values, better.tissue.values)


def test_adding_never_overwrites_another_kind_of_file(tissue_file):
    before = tissue_file.read_bytes()
    with pytest.raises(FileError):
        add_reference(tissue_file, shipped_references()[0])
    assert tissue_file.read_bytes() == before


@pytest.mark.parametrize("method", ["regression", "mahalanobis"])
def test_a_users_subject_gets_its_own_tissue_back(tmp_path, model, method):
    body = Body(model, model.shape_prior("male").sample(np.random.default_rng(0), 1)[0])
    tissue = uniform_tissue(5000, 6000, 0.4, 2, 0.025)
    add_reference(tmp_path / "new" / "mine.toml", Reference.of("me", body, tissue))
    suggestion = suggest_tissue(body, TissueSettings(method, tmp_path / "new" / "mine.toml"))
    assert suggestion.nearest == "me"
    assert suggestion.tissue.values == pytest.approx(tissue.values, rel=1e-3)


def test_a_subject_may_be_typed_in_a_users_model(reference_file, model, smpl_files):
    own = load_model(smpl_files["smpl"])
    change_last(reference_file, model.name, own.name)
    assert load_references(reference_file, own)[1].betas == pytest.approx(open_shape(Body(own, np.array([2.5, -0.5]))))
    with pytest.raises(FileError, match="made for body model"):
        load_references(reference_file)


def test_damaged_files_are_refused_cleanly(tissue_file, reference_file):
    assert fuzz("fleshfit.tissue.files:load_tissue", tissue_file, 200) > 100
    assert fuzz("fleshfit.tissue.references:load_references", reference_file, 200) > 100
