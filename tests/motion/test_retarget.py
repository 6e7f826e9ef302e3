import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from fleshfit.body.loading import load_model
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.core.errors import FileError
from fleshfit.motion.bvh import read_bvh
from fleshfit.motion.loading import MotionSettings, load_motion
from fleshfit.motion.motion import Clip
from fleshfit.motion.retarget import retarget
from fleshfit.motion.rig import find_rig
from motion.bvh_writer import NAMINGS, bvh_text

LIMBS = [JOINT_INDEX[f"{side}_{part}"] for side in ("left", "right") for part in ("hip", "knee", "shoulder", "elbow")]
RAW = MotionSettings(cutoff_hz=None)
PUBLIC_CLIPS = {
    "01_01_forward_jumps": 1,
    "05_20_dance": 1,
    "12_01_walk": 1,
    "131_03_hop": 0,
    "13_32_forward_jump": 9,
    "16_36_run": 9,
    "jumping_jacks": 0,
    "martial_05": 9,
    "rokoko_mixamo_names_dance": 0,
}


def errors(found, truth, body):
    """Degrees by joint, and metres of the pelvis's path, once the two motions face the same way."""
    ours, theirs = (motion.skeleton(body, truth.times(30)) for motion in (found, truth))
    yaws = [np.arctan2(-skeleton.rotations[0, 0, 2, 0], skeleton.rotations[0, 0, 0, 0]) for skeleton in (ours, theirs)]
    facing = Rotation.from_euler("y", yaws[1] - yaws[0]).as_matrix()
    turns = Rotation.from_matrix((facing @ ours.rotations @ theirs.rotations.swapaxes(-1, -2)).reshape(-1, 3, 3))
    path = (ours.joints[:, 0] - ours.joints[0, 0]) @ facing.T - (theirs.joints[:, 0] - theirs.joints[0, 0])
    return np.degrees(turns.magnitude()).reshape(len(path), -1).max(axis=0), np.abs(path).max()


def loaded(tmp_path, text, body, **options):
    (tmp_path / "clip.bvh").write_text(text)
    return load_motion(tmp_path / "clip.bvh", body, **{"settings": RAW} | options)


@pytest.mark.parametrize(
    ("naming", "rest"),
    [
        (naming, rest)
        for index, naming in enumerate(naming for naming in NAMINGS if naming != "german")
        for rest in ("bones", ("t", "a", "down")[index % 3])
    ],
)
def test_any_exporter_gives_the_motion_back(tmp_path, body, run, naming, rest):
    rng = np.random.default_rng(list(f"{naming}{rest}".encode()))
    text = bvh_text(
        body,
        run,
        naming,
        rest,
        scale=rng.choice([1, 17.7, 39.37, 100, 1000]),
        world=Rotation.create_group("O")[int(rng.integers(24))],
        order="".join(rng.permutation(list("XYZ"))),
        moving=rng.random() < 0.5,
    )
    degrees, metres = errors(loaded(tmp_path, text, body), run, body)
    assert degrees[[0, 9, *LIMBS, 20, 21]].max() < 1
    # Without a human zero pose, the roll of the feet is measured from the clip's mean.
    assert degrees[[7, 8]].max() < (8 if rest == "bones" else 1)
    assert metres < 0.005


def test_the_stride_grows_with_the_legs(tmp_path, body, run):
    giant = type(body)(body.model, 1.2 * body.vertices, 1.2 * body.joints)
    travel = [np.ptp(loaded(tmp_path, bvh_text(body, run), who).sample([0, 0.7])[1][:, 2]) for who in (body, giant)]
    assert travel[1] / travel[0] == pytest.approx(1.2)


def test_someone_lying_on_the_floor_is_not_stood_up(tmp_path, body):
    poses = np.zeros((10, 22, 3))
    poses[:, 0, 0] = -np.pi / 2
    lying = Clip.from_poses(poses, np.tile([0, 0.12, 0] - body.joints[0], (10, 1)), 30).motion("lying")
    heights = loaded(tmp_path, bvh_text(body, lying), body).skeleton(body, 0).joints[:, 1] - body.vertices[:, 1].min()
    assert 0 < heights.min() < heights.max() < 0.35


def test_the_up_axis_can_be_given(tmp_path, body, run):
    joints = loaded(tmp_path, bvh_text(body, run), body, settings=MotionSettings(up="-y")).skeleton(body, 0).joints
    assert joints[JOINT_INDEX["head"], 1] < joints[0, 1] - 0.4


def test_unknown_names_are_listed_and_a_map_of_five_joints_is_enough(tmp_path, body, run):
    text = bvh_text(body, run, "german")
    with pytest.raises(FileError, match=r"left ankle.*--joint-map.*Becken, Huefte_L.*Gelenk_R"):
        loaded(tmp_path, text, body)
    lines = "left_ankle: Knoechel_L\nright_ankle: Knoechel_R\nleft_wrist: Gelenk_L\nright_wrist: Gelenk_R\nhead: Kopf"
    (tmp_path / "map.yaml").write_text(lines)
    degrees, _ = errors(loaded(tmp_path, text, body, joint_map=tmp_path / "map.yaml"), run, body)
    assert degrees[[*LIMBS, JOINT_INDEX["head"]]].max() < 3


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("left_wrist: Tail", "'Tail', which is not in the file"),
        ("mixamorig:LeftHand: left_wrist", "on the left; use any of pelvis"),
        ("left_wrist: mixamorig:RightHand", "three joints of their own"),
        ("- left_wrist", "one line a joint"),
        ("left_wrist: [", "not YAML"),
    ],
)
def test_a_wrong_map_says_what_is_wrong(tmp_path, body, run, lines, cause):
    (tmp_path / "map.yaml").write_text(lines)
    with pytest.raises(FileError, match=cause):
        loaded(tmp_path, bvh_text(body, run), body, joint_map=tmp_path / "map.yaml")


@pytest.mark.parametrize(("name", "added_frames"), PUBLIC_CLIPS.items())
def test_public_clips(public, body, name, added_frames):
    bvh = read_bvh(public / "motions" / f"{name}.bvh")
    clip, _ = retarget(bvh, body)
    ours, at = body.skeleton(clip.rotations[::10]).joints, find_rig(bvh).joints
    theirs = bvh.world(set(at.values()))[1]
    for side in ("left", "right"):
        for start, end in (("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist")):
            start, end = f"{side}_{start}", f"{side}_{end}"
            a, b = ours[:, JOINT_INDEX[end]] - ours[:, JOINT_INDEX[start]], (theirs[at[end]] - theirs[at[start]])[::10]
            assert ((a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)).min() > 0.9999

    motion = load_motion(bvh.path, body)
    assert round(motion.duration * motion.frame_rate) + 1 == len(clip) - added_frames
    poses, _ = motion.poses(motion.times(10))
    assert np.median(poses[:, [4, 5], 0]) > 0.1  # knees bend backward
    assert np.median(poses[:, [18, 19], 1] * [-1, 1]) > 0.1  # and elbows forward
    joints = motion.skeleton(body, motion.times(120)).joints
    assert np.linalg.norm(np.diff(joints[:, [0, 4, 5, 12]], 2, axis=0), axis=2).max() * 120**2 < 100
    soles = (joints[:, [7, 8, 10, 11], 1] - body.joints[[7, 8, 10, 11], 1]).min(axis=1)
    assert abs(np.percentile(soles, 20)) < 0.02


@pytest.mark.parametrize("kind", ["smpl", "smplx"])
def test_a_users_model_takes_the_same_motions(tmp_path, smpl_files, body, run, kind):
    theirs = load_model(smpl_files[kind]).shaped()
    for motion in (loaded(tmp_path, bvh_text(body, run), theirs), load_motion("run", theirs)):
        skin = theirs.posed(*motion.poses(0)).vertices  # in mid-stance
        assert skin[:, 1].min() == pytest.approx(theirs.vertices[:, 1].min(), abs=0.02)
