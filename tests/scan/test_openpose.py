"""OpenPose itself is not run: its files are real ones from the public data, or written here from known joints."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from fleshfit.body.keypoints import LIMB_JOINTS, keypoint_map
from fleshfit.cli import app
from fleshfit.core.archives import read_arrays
from fleshfit.core.errors import FileError
from fleshfit.scan.blazepose import detect
from fleshfit.scan.openpose import read_openpose, write_views
from fleshfit.scan.openpose_json import BODY_25, COCO_18, read_person
from fleshfit.scan.study import RING, limb_joints
from fuzzing import fuzz
from sample_scans import DATA, upright_sample

SCAN = DATA / "scans" / "woman_seated.ply"  # in random axes and unit


def moved(points, matrix):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    out = tmp_path_factory.mktemp("views")
    assert CliRunner().invoke(app, ["views", str(SCAN), "--out", str(out)]).exit_code == 0
    return out / SCAN.stem


@pytest.fixture
def folder(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / SCAN.stem)


def write_joints(folder, pixels, key="pose_keypoints_2d", others=()):
    for view, seen in enumerate(pixels, 1):
        person = {key: np.column_stack([seen, 0.8 * seen.any(axis=1)]).ravel().tolist()}
        (folder / f"view_{view:02}_keypoints.json").write_text(json.dumps({"people": [*others, person]}))


def true_pixels(model, folder, names):
    truth = upright_sample(SCAN.stem)[1]
    in_file = moved(keypoint_map(model, names).positions(truth["joints"], truth["vertices"]), truth["to_scan"])
    return in_file, RING.project(moved(in_file, read_arrays(folder / "views.npz")["to_stage"]))


@pytest.mark.parametrize(("names", "key"), [(BODY_25, "pose_keypoints_2d"), (COCO_18, "pose_keypoints")])
def test_joints_come_back_in_the_files_own_frame(model, folder, names, key):
    expected, pixels = true_pixels(model, folder, names)
    pixels[0, 4] = 0  # missed in one view
    write_joints(folder, pixels, key, others=[{key: [5, 5, 0.9] + [0] * (3 * len(names) - 3)}])
    (folder / "view_02_keypoints.json").write_text('{"version": 1.3, "people": []}')
    keypoints = read_openpose(folder.parent, SCAN)
    np.testing.assert_allclose(keypoints.select(names).positions, expected, atol=1e-6)
    assert keypoints.view_count[:5].tolist() == [6, 6, 6, 6, 5] and np.isfinite(keypoints["mid_hip"]).all()


def test_a_network_that_reads_the_exported_pictures_finds_the_joints(folder):
    images = [Image.open(folder / f"view_{view:02}.png").reduce(2) for view in range(1, 13)]
    seen = detect(np.array(images, np.float32) / 255)
    pixels = np.array(
        [seen.pixels[:, seen.names.index(name)] if name in seen.names else np.zeros((12, 2)) for name in BODY_25]
    )
    write_joints(folder, pixels.swapaxes(0, 1))
    truth = upright_sample(SCAN.stem)[1]
    found = read_openpose(folder, SCAN).transformed(np.linalg.inv(truth["to_scan"])).select(LIMB_JOINTS)
    assert np.linalg.norm(found.positions - limb_joints(truth["joints"]), axis=1).mean() < 0.06
    assert seen.pixels[0, seen.names.index("left_shoulder"), 0] > 280  # view 1 is the front


@pytest.mark.parametrize(("scale", "cause"), [(1 / 512, "not in pixels"), (2, "do not agree")])
def test_joints_at_another_scale_are_refused(model, folder, scale, cause):
    write_joints(folder, scale * true_pixels(model, folder, BODY_25)[1])
    with pytest.raises(FileError, match=cause):
        read_openpose(folder, SCAN)


def test_joints_are_never_paired_with_other_views(model, folder):
    with pytest.raises(FileError, match=r"view_01_keypoints\.json: no such file"):
        read_openpose(folder, SCAN)
    write_joints(folder, true_pixels(model, folder, BODY_25)[1])
    with pytest.raises(FileError, match="another scan"):
        read_openpose(folder, DATA / "scans" / "man_t_pose.ply")
    with pytest.raises(FileError, match="joints for other views"):
        write_views(folder, SCAN, np.zeros((9, 3)), None, np.eye(4))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"people": [{"pose_keyp', "cut off"),
        ("[" * 100_000, "not JSON"),
        ("[1]", "not OpenPose's output"),
        ('{"people": [3]}', "not OpenPose's output"),
        (json.dumps({"people": [{"pose_keypoints_2d": [1] * 45}]}), "75 or 54"),
        (json.dumps({"people": [{"pose_keypoints_2d": [np.nan] * 75}]}), "finite"),
    ],
    ids=range(6),
)
def test_other_files_are_refused(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(FileError, match=cause):
        read_person(tmp_path / "a.json")


def test_real_openpose_files(public):
    person = read_person(public / "openpose" / "body25_hands_face_v1.3.json")
    assert person["left_shoulder"][:2] == pytest.approx([790.0, 368.8], abs=0.1)

    def nearer_side(name, anchor):
        return min(("left", "right"), key=lambda side: np.linalg.norm((person[name] - person[f"{side}_{anchor}"])[:2]))

    for side in ("left", "right"):
        assert nearer_side(f"{side}_pupil", "eye") == nearer_side(f"{side}_mouth", "eye") == side
        assert nearer_side(f"{side}_thumb1", "wrist") == side
    assert person["chin"][1] > person["left_mouth"][1] > person["nose"][1]
    assert len(read_person(public / "openpose" / "body25_hands_face_v1.2.json")) == 25 + 40 + 5
    assert read_person(public / "openpose" / "no_people.json") == {}
    with pytest.raises(FileError, match="BODY_25B"):
        read_person(public / "openpose" / "two_people_body25b.json")


def test_damaged_json_is_read_or_refused(tmp_path):
    write_joints(tmp_path, np.random.default_rng(0).uniform(100, 400, (1, len(BODY_25), 2)))
    assert 0 < fuzz("fleshfit.scan.openpose_json:read_person", tmp_path / "view_01_keypoints.json", 300) < 300
