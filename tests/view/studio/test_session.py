import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from fleshfit.body.symmetry import mirror_map
from fleshfit.cli import app
from fleshfit.measure.tape import Tape
from fleshfit.tissue.control_points import POINT_NAMES
from fleshfit.tissue.default import TissueSettings, tissue_for
from fleshfit.tissue.files import load_tissue, save_tissue
from fleshfit.tissue.parameters import uniform_tissue
from fleshfit.view.studio.session import Session, StudioOptions, typed_path
from fleshfit.view.studio.subject import measured_subject


@pytest.fixture
def session(subject):
    return Session(subject)


def edit(session, point, parameter, value):
    session.editor.draft.set(point, parameter, value)
    session.settle()


def test_a_ray_picks_the_point_it_meets_and_an_edit_reaches_both_sides(session, model):
    editor = session.editor
    left, right = editor.control_vertices[:, POINT_NAMES.index("front_thigh")]
    for vertex in editor.control_vertices[:, [POINT_NAMES.index(name) for name in ("belly", "shin", "sternum")]].flat:
        before = editor.playback.frame.skin[vertex] + editor.shift + (1e-4, 1e-4, 2)
        assert editor.vertex_under(before, np.array([0, 0, -1.0])) == vertex
    origin = editor.playback.frame.skin[right] + editor.shift + (0, 0.01, 2)
    assert editor.vertex_under(origin, np.array([0, 0, 1.0])) is None
    editor.select_near(editor.vertex_under(origin, np.array([0, 0, -1.0])))
    assert (editor.point, editor.vertex) == ("front_thigh", right)
    editor.coloured_by = "saturation"
    edit(session, editor.point, "saturation", 9.0)
    field = editor.colouring.on_skin
    assert field[[left, right]] == pytest.approx(9.0) and editor.colouring.limits[1] >= 9
    assert field == pytest.approx(field[mirror_map(model.template)], rel=0.02)
    editor.cut_through_point("level")
    assert editor.vertex_under(origin + np.array([0.1, 0.4, 0]), np.array([0, 0, -1.0])) is None


def test_it_says_where_the_values_used_differ_from_those_set(session):
    session.editor.select("shin")
    edit(session, "shin", "thickness", 0.09)
    edit(session, "shin", "young_normal", 9e4)
    remarks = " ".join(session.editor.remarks())
    built = session.editor.playback.frame.layer.thickness[session.editor.vertex]
    assert f"only {1e3 * built:.0f} mm" in remarks and "kPa are used" in remarks


def test_the_command_that_it_offers_simulates_the_saved_tissue(session, subject):
    np.savez("hop.npz", poses=np.zeros((6, 156)), trans=np.zeros((6, 3)), mocap_framerate=30)
    session.open(Path("hop.npz"))
    edit(session, "belly", "thickness", 0.011)
    session.save(Path("my tissue"))
    result = CliRunner().invoke(app, shlex.split(session.message.partition("Next: fleshfit")[2]))
    assert result.exit_code == 0, result.output
    report, shown = json.loads(Path("out/sim/report.json").read_text()), session.editor.playback.flesh.report()
    assert report["layer_volume_l"] == pytest.approx(shown["layer_volume_l"], rel=1e-4)
    assert session.close() == []


def test_a_subject_added_as_a_reference_gets_its_tissue_back(session, subject):
    edit(session, "belly", "thickness", 0.011)
    session.add_as_reference(Path("mine.toml"), "Zoë")
    tissue = tissue_for(subject.body, TissueSettings("mahalanobis", "mine.toml"))
    assert tissue.values == pytest.approx(session.editor.draft.tissue.values, rel=1e-3)
    with session.reporting():
        session.add_as_reference(Path("mine.toml"), "Zoë")
    assert session.failed and "has that name" in session.message


def test_no_edit_is_lost_by_opening_something_else_or_closing(session, model):
    save_tissue("other.toml", uniform_tissue())
    edit(session, "belly", "thickness", 0.011)
    session.open(Path("other.toml"))
    edit(session, "belly", "thickness", 0.012)
    session.start_from("height = 1,81 m; waist=90 cm,", "male")
    measured = Tape(model).measure(session.editor.subject.body.shaped.vertices)
    assert (measured["height"], measured["waist"]) == pytest.approx((1.81, 0.9), abs=1e-3)
    session.editor.draft.set("belly", "thickness", 0.013)  # closed in mid-drag
    commands = [shlex.split(line.partition("To go on:")[2]) for line in session.close()]
    kept = [load_tissue(command[-1])["thickness"][POINT_NAMES.index("belly")] for command in commands]
    assert kept == pytest.approx([0.011, 0.012, 0.013])
    assert [command[2] for command in commands] == ["average.npz", "average.npz", "measured.npz"]


def test_bad_input_becomes_a_message_and_changes_nothing(session):
    editor = session.editor
    for name in ("a.toml", "a.npz", "a.bvh", "a.ply", "a.docx"):
        Path(name).write_text("nonsense")
    for text in ("a.toml", "a.npz", "a.bvh", "a.ply", "a.docx", "missing.npz", " ", "/", "x" * 300, "~nobody_/a.npz"):
        session.tell("")
        with session.reporting():
            session.open(typed_path(text))
        assert session.failed and "\n" not in session.message, text
    with session.reporting():
        session.start_from("hieght=170cm")
    assert "did you mean height" in session.message
    assert session.editor is editor and session.motion == "jump"


@pytest.mark.parametrize("layout", ["smpl", "smplx"])
def test_it_works_on_a_users_own_model(smpl_files, layout):
    path = smpl_files[layout]
    session = Session(measured_subject({}, model=path), options=StudioOptions(model=path))
    editor = session.editor
    edit(session, "belly", "thickness", 0.02)
    editor.cut_through_point("side")
    editor.playback.press(editor.vertex)
    for _ in range(6):
        editor.playback.advance()
    assert editor.playback.finger.reading(editor.playback.simulator)[0] > 0.004
    assert (
        len(editor.section.face.faces) > 100 and len(editor.colouring.on_skin) == editor.subject.body.model.vertex_count
    )
