import meshio
import numpy as np
import pytest
import trimesh
from typer.testing import CliRunner

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body, save_body
from fleshfit.cli import app
from fleshfit.motion.amass import read_amass
from fleshfit.pipeline.exports.body import export_body


@pytest.fixture(scope="module", params=["open", "smplx"])
def body(request, model, smpl_files):
    model, rng = model if request.param == "open" else load_model(smpl_files["smplx"]), np.random.default_rng(0)
    pose, offsets = 0.2 * rng.normal(size=(model.joint_count, 3)), 0.003 * np.sin(20 * model.template)
    return Body(model, rng.normal(size=10), pose, np.array([1.0, 2, 3]), offsets, sex="female")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, body):
    return export_body(body, tmp_path_factory.mktemp("body"))[0].parent


@pytest.mark.parametrize("name", ["body.ply", "body.obj", "body.glb"])
def test_meshes_stand_on_the_floor_in_the_models_vertex_order(folder, body, name):
    if name == "body.glb":
        mesh = trimesh.load_scene(folder / name, process=False).geometry["body"]
        vertices, faces = mesh.vertices, mesh.faces
    else:
        mesh = meshio.read(folder / name)
        vertices, faces = mesh.points, mesh.cells_dict["triangle"]
    expected = body.shaped.vertices
    np.testing.assert_allclose(vertices, expected - [0, expected[:, 1].min(), 0], atol=1e-6)
    np.testing.assert_array_equal(faces, body.model.faces)


def test_the_parameters_pose_the_body_on_a_z_up_floor(folder, body):
    with np.load(folder / "body_amass.npz") as stored:
        assert stored["poses"].shape == (1, 156 if body.model.source is None else 165)
        assert stored["gender"] == "female"
        poses = stored["smpl_poses" if body.model.source is None else "poses"].reshape(-1, 3)
        x, y, z = body.model.shaped(stored["betas"], body.offsets).posed(poses, stored["trans"][0]).vertices.T
    shifts = np.stack([x, z, -y], axis=1) - body.posed().vertices
    assert np.ptp(shifts, axis=0).max() < 1e-5
    assert z.min() == pytest.approx(0, abs=1e-5)
    np.testing.assert_allclose(
        read_amass(folder / "body_amass.npz", body.shaped).rotations[0],
        body.posed().skeleton.local_rotations[:22],
        atol=1e-7,
    )


def test_the_glb_is_valid_with_and_without_a_pose(tmp_path, folder, body, khronos_findings):
    assert khronos_findings(folder / "body.glb") == []
    assert khronos_findings(export_body(Body(body.model, body.betas), tmp_path, ["glb"])[0]) == []


def test_the_command_writes_the_formats_asked_for(tmp_path, model):
    save_body(tmp_path / "body.npz", Body(model, np.ones(3)))
    arguments = ["export", str(tmp_path / "body.npz"), "--out", str(tmp_path / "out"), "--format", "OBJ,amass"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"body.obj", "body_amass.npz"}
