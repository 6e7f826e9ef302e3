from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from fleshfit.body.stored import Body
from fleshfit.core.errors import FileError
from fleshfit.motion.loading import load_motion
from fleshfit.motion.motion import Clip
from fleshfit.tissue.estimation.sequence import RegisteredSequence, read_sequence, write_sequence
from fleshfit.tissue.estimation.synthetic import as_scanned
from fuzzing import fuzz

Y_UP = Rotation.from_euler("x", -90, degrees=True)


@pytest.fixture(scope="module")
def scanned(model):
    """Skinning alone, with noise and offsets, at 20 frames a second."""
    body = Body(model, np.array([0.5, -0.8, 0.3]))
    poses, translation = load_motion("run", body.shaped).poses(np.arange(24) / 20)
    bare = body.shaped.posed(poses, translation).vertices.astype(np.float32)
    sequence = RegisteredSequence("run", body, Clip.from_poses(poses, translation, 20), bare)
    return as_scanned(sequence, np.random.default_rng(0))


@pytest.fixture(scope="module")
def arrays(scanned, tmp_path_factory):
    path = tmp_path_factory.mktemp("sequence") / "run.npz"
    write_sequence(path, scanned)
    return dict(np.load(path))


def saved(folder, arrays, **changes):
    np.savez(folder / "run.npz", **{key: value for key, value in (arrays | changes).items() if value is not None})
    return folder / "run.npz"


def assert_same(found, expected, tolerance=1e-5):
    np.testing.assert_allclose(found.vertices, expected.vertices, atol=tolerance)
    np.testing.assert_allclose(found.clip.rotations, expected.clip.rotations, atol=1e-9)
    np.testing.assert_allclose(found.clip.translation, expected.clip.translation, atol=1e-9)


def test_the_file_is_z_up_and_reads_back(model, scanned, arrays, tmp_path):
    assert np.ptp(arrays["vertices"][0], axis=0).argmax() == 2
    assert_same(read_sequence(saved(tmp_path, arrays), model), scanned)


def test_vertices_may_have_other_axes_and_another_unit(model, scanned, arrays, tmp_path):
    assert_same(read_sequence(saved(tmp_path, arrays, vertices=1000 * scanned.vertices), model), scanned)


def test_vertices_may_have_another_origin(model, scanned, arrays, tmp_path):
    found = read_sequence(saved(tmp_path, arrays, vertices=arrays["vertices"] + [0.3, 0, 0.9]), model)
    assert_same(found, scanned, 1e-3)


def test_a_y_up_file_gives_the_same(model, scanned, arrays, tmp_path):
    poses = Rotation.from_quat(scanned.clip.quaternions.reshape(-1, 4)).as_rotvec().reshape(24, -1)
    path = saved(tmp_path, arrays, poses=poses, trans=scanned.clip.translation, vertices=scanned.vertices)
    assert_same(read_sequence(path, model), scanned)
    assert_same(read_sequence(path, model, up="y"), scanned)


def test_a_folder_is_read_in_the_order_of_its_numbers(model, scanned, arrays, tmp_path):
    for index, frame in enumerate(arrays["vertices"]):
        kind = "obj" if index == 3 else "ply"
        trimesh.Trimesh(frame, model.faces, process=False).export(tmp_path / f"take 2_{index}.{kind}")
    (tmp_path / "._take 2_0.ply").write_bytes(b"left by macOS")
    path = saved(tmp_path, arrays, vertices=None)
    window = replace(scanned, clip=scanned.clip[2:23], vertices=scanned.vertices[2:23])
    assert_same(read_sequence(path, model, tmp_path, start=0.1, end=1.1), window)
    (tmp_path / "take 2_7.ply").unlink()
    with pytest.raises(FileError, match=r"23 meshes .* for 24 poses"):
        read_sequence(path, model, tmp_path)


@pytest.mark.parametrize(
    ("key", "change", "message"),
    [
        ("vertices", lambda v: None, "--meshes"),
        ("vertices", lambda v: v[:, :6890], "6,890 vertices.*--model"),
        ("vertices", lambda v: v[1:], "24 frames"),
        ("vertices", lambda v: v * np.nan, "not finite"),
        ("vertices", lambda v: v * 0, "in one place"),
        ("vertices", lambda v: v[:, ::-1], "model's order"),
        ("vertices", lambda v: v - v.mean(axis=1, keepdims=True), "through the room"),
        ("vertices", lambda v: np.concatenate([v[:1], v[:-1]]), r"1 frame\(s\) behind"),
        ("betas", lambda b: None, "lacks 'betas'"),
        ("betas", lambda b: b * np.nan, "'betas' must be"),
        ("mocap_framerate", lambda rate: 10, "10 frames a second"),
        ("mocap_framerate", lambda rate: 40, "takes 1 to 60 s"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(model, arrays, tmp_path, key, change, message):
    with pytest.raises(FileError, match=message):
        read_sequence(saved(tmp_path, arrays, **{key: change(arrays[key])}), model)


def test_damaged_files_are_read_or_refused(arrays, tmp_path, monkeypatch):
    (tmp_path / "reader.py").write_text(
        "from fleshfit.body.loading import load_model\n"
        "from fleshfit.tissue.estimation.sequence import read_sequence\n"
        "def read(path): read_sequence(path, load_model())\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    assert fuzz("reader:read", saved(tmp_path, arrays), 40) > 20
