"""A tour of the studio's window, by mouse and keyboard: `python tests/studio_tour.py real|mock`.

It writes its files and pictures into the working folder. Polyscope starts once in a process, hence a script.
"""

import sys
from pathlib import Path

import numpy as np
import polyscope as ps
import pytest

from fleshfit.tissue.control_points import POINT_NAMES
from fleshfit.tissue.files import load_tissue, save_tissue
from fleshfit.tissue.parameters import uniform_tissue
from fleshfit.tissue.references import load_references
from fleshfit.view.studio.colouring import COLOURINGS
from fleshfit.view.studio.display import open_display
from fleshfit.view.studio.session import Session
from fleshfit.view.studio.subject import measured_subject
from fleshfit.view.studio.survey_scene import SurveyScene
from fleshfit.view.studio.window import Window
from studio_user import InjectedInput, RealInput, User

REAL = sys.argv[1] == "real"
THIGH, BELLY = map(POINT_NAMES.index, ("front_thigh", "belly"))
SCAN = Path(__file__).parents[1] / "data/scans/woman_a_pose.ply"


def picture(user, name):
    return user.look(name) if REAL else None


def play_and_pick(user, editor):
    user.wait(3)
    user.click("Pause")
    paused_at = editor.playback.time
    assert paused_at > 0.1
    picture(user, "1_playing")
    user.click(user.place_of(editor.control_vertices[1, THIGH]))
    assert (editor.point, editor.side, editor.playback.time) == ("front_thigh", 1, paused_at)
    camera = ps.get_camera_view_matrix()
    user.point_at(user.place_of(editor.control_vertices[0, BELLY]))
    user.press(1, True)
    user.wait(6)
    dent, force = editor.playback.finger.reading(editor.playback.simulator)
    assert dent > 0.005 and force > 0.1
    picture(user, "2_poked")
    user.point_at((900, 100))
    user.press(1, False)
    user.wait(2)
    user.click("##time", 0.02)
    assert editor.playback.finger is None and editor.playback.time < 0.1
    assert np.allclose(ps.get_camera_view_matrix(), camera) and editor.point == "front_thigh"
    x, y = user.place_of(editor.control_vertices[0, BELLY])
    user.point_at((x, y))
    user.press(0, True)
    for step in (10, 20, 30):
        user.point_at((x + step, y))
    user.press(0, False)
    assert editor.point == "front_thigh", "a drag picks nothing"
    assert not (REAL and np.allclose(ps.get_camera_view_matrix(), camera)), "but turns the camera"


def edit(user, editor):
    user.choose("Colour", list(COLOURINGS).index("young_normal"))
    assert editor.coloured_by == "young_normal"
    before, start = picture(user, "3_modulus"), editor.draft.tissue
    user.point_at("Normal modulus (kPa)", 0.2)
    user.press(0, True)
    for share in (0.3, 0.4):
        user.point_at("Normal modulus (kPa)", share)
    user.press(0, False)
    user.wait()
    dragged = editor.playback.flesh.tissue["young_normal"][THIGH]
    assert dragged > 2 * start["young_normal"][THIGH]
    if REAL:
        after = picture(user, "4_stiffened")
        belly, *thighs = (
            (int(y) + 12, int(x))
            for x, y in map(user.place_of, [editor.control_vertices[0, BELLY], *editor.control_vertices[:, THIGH]])
        )
        for thigh in thighs:
            # The palette turns from violet to green as values rise.
            assert (after[thigh] - after[belly])[1] > (before[thigh] - before[belly])[1] + 40
    user.click("Undo")
    assert editor.playback.flesh.tissue is start, "a whole drag is one step"
    user.click("Redo")
    user.enter("Thickness (mm)", "12.5")
    assert editor.playback.frame.layer.thickness[editor.control_vertices[:, THIGH]] == pytest.approx(0.0125)
    assert editor.draft.tissue["young_normal"][THIGH] == dragged
    user.choose("Colour", list(COLOURINGS).index("thickness"))
    user.choose("Cut", 1)
    assert editor.cut.direction == "side" and ps.get_surface_mesh("cut").n_faces() > 100
    picture(user, "5_cut")


def save(user, editor):
    save_tissue("mine.toml", uniform_tissue())
    user.enter("##save", "mine.toml")
    user.click("Keep it")
    assert np.allclose(load_tissue("mine.toml").values, uniform_tissue().values)
    user.click("Save")
    picture(user, "6_asking")
    user.click("Replace it")
    assert load_tissue("mine.toml")["thickness"][THIGH] == pytest.approx(0.0125)
    user.click("Files")
    user.click("Add")
    assert load_references("references.toml")[0].tissue["thickness"][THIGH] == pytest.approx(0.0125)
    picture(user, "7_files")
    user.click("Flesh")
    user.click("Reset all")
    assert editor.playback.flesh.tissue is editor.draft.interpolated


def open_others(user, session):
    user.click("Files")
    user.enter("##open", "100%s.npz")
    assert session.failed and "no such file" in session.message
    user.enter("##measurements", "height=181cm")
    assert np.ptp(session.editor.subject.body.shaped.vertices[:, 1]) == pytest.approx(1.81, abs=0.01)
    assert "average_unsaved.toml" in session.message
    user.click("Pause")
    user.click("Files")
    user.enter("##open", str(SCAN))
    assert isinstance(user.window.scene, SurveyScene), session.message
    user.click("waist")
    assert ps.has_curve_network("tape") and ps.has_point_cloud("scan")
    picture(user, "8_scan")
    user.click("Scan")
    assert not ps.get_point_cloud("scan").is_enabled()
    user.click("T-pose, in which the tape measures")
    user.click("arm_span")
    assert user.window.scene.t_pose and user.window.scene.chosen == "arm_span"
    picture(user, "9_t_pose")


open_display("openGL3_glfw" if REAL else "openGL_mock")
session = Session(measured_subject({}, "female"))
user = User(Window(session), RealInput() if REAL else InjectedInput())
for stage in (play_and_pick, edit, save):
    stage(user, session.editor)
open_others(user, session)
print("toured")
