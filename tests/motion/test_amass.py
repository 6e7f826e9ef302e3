import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from fleshfit.core.errors import FileError
from fleshfit.motion.amass import read_amass
from fleshfit.motion.loading import MotionSettings, load_motion


@pytest.fixture
def arrays(body, run):
    """The run in AMASS's SMPL+H layout, on a floor at Z = 0."""
    poses, translation = run.poses(run.times(60))
    z_up = Rotation.from_euler("x", 90, degrees=True)
    poses[:, 0] = (z_up * Rotation.from_rotvec(poses[:, 0])).as_rotvec()
    pelvis = z_up.apply(translation + body.joints[0] - [0, body.vertices[:, 1].min(), 0])
    return {
        "poses": np.pad(poses.reshape(len(poses), -1), [(0, 0), (0, 90)], constant_values=0.2),
        "trans": pelvis - body.joints[0],
        "betas": np.zeros(16),
        "gender": b"female",
        "mocap_framerate": 60.0,
        "markers_meta": np.array({"never": "unpickled"}),
    }


def saved(tmp_path, arrays):
    np.savez(tmp_path / "clip.npz", **{key: value for key, value in arrays.items() if value is not None})
    return tmp_path / "clip.npz"


@pytest.mark.parametrize("layout", ["smplh", "smplx", "smplx in parts"])
def test_both_layouts_give_the_motion_back(tmp_path, body, run, arrays, layout):
    if layout != "smplh":
        poses = np.pad(arrays["poses"], [(0, 0), (0, 9)])
        arrays |= {"mocap_frame_rate": 60, "mocap_framerate": None, "root_orient": poses[:, :3]}
        arrays |= {"pose_body": poses[:, 3:66], "poses": poses if layout == "smplx" else None}
    clip = read_amass(saved(tmp_path, arrays), body)
    rotations, translation = run.sample(run.times(60))
    np.testing.assert_allclose(clip.rotations, rotations, atol=1e-9)
    np.testing.assert_allclose(clip.translation, translation - [0, body.vertices[:, 1].min(), 0], atol=1e-9)
    motion = load_motion(tmp_path / "clip.npz", body, settings=MotionSettings(cutoff_hz=None))
    np.testing.assert_allclose(motion.sample(run.times(60))[1][:, 1], translation[:, 1], atol=0.01)


def test_a_file_that_is_y_up_after_all_is_stood_upright(tmp_path, body, run):
    poses, translation = run.poses(run.times(60))
    motion = load_motion(saved(tmp_path, {"poses": poses, "trans": translation, "mocap_framerate": 60}), body)
    np.testing.assert_allclose(motion.sample(run.times(60))[1][:, 1], translation[:, 1], atol=0.01)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda a: {"poses": None}, "stagei"),
        (lambda a: {"mocap_framerate": None}, "lacks a frame rate"),
        (lambda a: {"mocap_framerate": 0}, "0 frames a second"),
        (lambda a: {"mocap_framerate": "fast"}, "not finite numbers"),
        (lambda a: {"trans": None}, "lacks 'trans'"),
        (lambda a: {"trans": a["trans"][1:]}, "42 frames of 'trans'"),
        (lambda a: {"trans": 1000 * a["trans"]}, "metres"),
        (lambda a: {"trans": 3.0}, "has shape"),
        (lambda a: {"poses": a["poses"][:, :100]}, "100 pose values"),
        (lambda a: {"poses": np.degrees(a["poses"])}, "radians"),
        (lambda a: {"poses": np.nan * a["poses"]}, "not finite"),
        (lambda a: {"poses": a["poses"][:1], "trans": a["trans"][:1]}, "a pose, not a motion"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, body, arrays, change, cause):
    with pytest.raises(FileError, match=cause):
        load_motion(saved(tmp_path, arrays | change(arrays)), body)


def test_damaged_bytes_are_refused_or_harmless(tmp_path, body, arrays):
    path, rng = saved(tmp_path, arrays), np.random.default_rng(0)
    whole, expected = path.read_bytes(), read_amass(path, body)
    for _ in range(100):
        content = bytearray(whole[: rng.integers(1, 4 * len(whole))])
        content[int(rng.integers(-400, 200)) % len(content)] = rng.integers(256)
        path.write_bytes(content)
        try:
            np.testing.assert_array_equal(read_amass(path, body).quaternions, expected.quaternions)
        except FileError as error:
            assert error.path == path
