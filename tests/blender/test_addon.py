import subprocess
import sys

import numpy as np
import pytest
from matplotlib import colormaps

from fleshfit.body.stored import Body, save_body
from fleshfit.core.archives import read_arrays
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate
from fleshfit.flesh.specimens import preview_cube
from fleshfit.motion.loading import load_motion
from fleshfit.tissue.control_points import POINT_NAMES, control_vertices
from fleshfit.tissue.default import tissue_for
from fleshfit.tissue.files import load_tissue
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.parameters import HIGH, THICKNESS, UNITS, Tissue

SPAN = (0.25, 0.5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("blender ü")


@pytest.fixture(scope="module")
def archive(root, folder):
    return subprocess.check_output([sys.executable, root / "blender" / "build.py", folder], text=True).strip()


@pytest.fixture(scope="module")
def body(model):
    return Body(model, np.array([0.3, 0.8, -0.5]))


@pytest.fixture(scope="module")
def seen(in_blender, root, folder, archive, body):
    save_body(folder / "body.npz", body)
    scan = root / "data" / "scans" / "man_t_pose.ply"
    return in_blender("use", folder, zip=archive, python=sys.executable, scan=scan, body=folder / "body.npz", span=SPAN)


@pytest.fixture(scope="module")
def expected(seen, body):
    flesh, skins = make_flesh(body, Tissue(seen["edited"] * UNITS)), []
    motion = load_motion("run", body.shaped).trimmed(*SPAN)
    result = simulate(flesh.layer, flesh.material, motion, SimulationSettings(24), (), lambda f: skins.append(f.skin))
    return skins, result.motion_variance_mm


def test_blender_accepts_the_zip(blender_python, archive):
    tool = next(blender_python.parents[1].rglob("blender_ext.py"))
    result = subprocess.run([blender_python, tool, "validate", archive], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("case", "cause"), [("unset", "No Python is set"), ("missing", "No such file"), ("bare", "No module named")]
)
def test_a_wrong_python_gets_its_cause_and_the_cure(seen, case, cause):
    assert cause in str(seen[f"python_{case}"])
    assert "Preferences > Add-ons > fleshfit" in str(seen[f"python_{case}"])


def test_the_librarys_errors_reach_the_user(seen):
    assert "did you mean height?" in str(seen["misspelt"])
    assert "gone.bvh: no such file" in str(seen["no_motion"])
    assert any("Preferences" in call for call in seen["drawn_error"])


def test_avatars_are_the_right_size_and_way_up(seen, root, body, z_up):
    np.testing.assert_allclose(seen["from_body"], z_up(body.shaped.vertices, body.shaped), atol=1e-6)
    scanned = np.ptp(read_arrays(root / "data" / "truth" / "man_t_pose.npz")["t_pose_vertices"][:, 1])
    for source, height in (("measurements", 1.81), ("scan", scanned)):
        x, y, z = seen[f"from_{source}"].T
        assert (z.min(), z.max()) == pytest.approx((0, height), abs=0.01)
        assert y[z < 0.03].mean() < y[(z > 0.15) & (z < 0.2)].mean()  # the toes point at the front view
        assert abs(x.mean()) < 0.01


def test_points_start_interpolated_and_edits_stay_within_limits(seen, body, folder):
    np.testing.assert_allclose(seen["interpolated"] * UNITS, tissue_for(body).values, rtol=1e-5)
    assert seen["clamped"] == pytest.approx(1000 * HIGH[THICKNESS])
    np.testing.assert_array_equal(seen["after_reset"], seen["interpolated"])
    edited = tissue_for(body).edited("belly", thickness=0.045, young_normal=2500)
    np.testing.assert_allclose(load_tissue(folder / "tissue.toml").values, edited.values, rtol=1e-4)
    np.testing.assert_allclose(seen["edited_reopened"] * UNITS, edited.values, rtol=1e-5)
    assert sorted(seen["selected"]) == ["calf.L", "calf.R"]


def test_markers_ride_on_the_moving_skin(seen, model):
    vertex = control_vertices(model)[0, POINT_NAMES.index("belly")]
    np.testing.assert_allclose(seen["marker"], seen["frames"][-1, vertex], atol=1e-5)


def test_the_cube_is_the_librarys_enlarged(seen):
    *material, thickness = seen["edited"][POINT_NAMES.index("belly")] * UNITS
    frames = preview_cube(Material(*material), thickness, 24)[0][[0, 6]]
    expected = 0.3 / thickness * frames[..., [0, 2, 1]] * [1, -1, 1] + [1.2, 0, 0]
    np.testing.assert_allclose(seen["cube"], expected, atol=2e-5)
    assert np.ptp(expected[1] - expected[0], axis=0).max() > 0.002


def test_blender_runs_on_during_a_job_and_can_cancel_it(seen):
    assert seen["busy"]
    assert 0 < seen["progress"] < 1
    assert any(call.startswith("progress") for call in seen["drawn_busy"])
    assert "prop Thickness (mm)" in seen["drawn_busy"]
    assert seen["cancelled"].all()


def test_the_evaluated_mesh_is_the_librarys(seen, expected, body, z_up):
    np.testing.assert_allclose(seen["frames"], z_up(expected[0], body.shaped), atol=2e-5)


def test_the_saved_file_alone_has_the_animation_and_the_colormap(in_blender, tmp_path, folder, seen, expected):
    (folder / "scene.blend").replace(tmp_path / "scene.blend")
    reopened, variance = in_blender("reopen", tmp_path), expected[1]
    np.testing.assert_array_equal(reopened["frames"], seen["frames"])
    np.testing.assert_allclose(reopened["variance"], variance, atol=0.02)
    np.testing.assert_allclose(reopened["colours"], colormaps["turbo"](variance / variance.max()), atol=0.03)
