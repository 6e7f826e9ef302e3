import numpy as np
import pytest
import torch
from smplx.joint_names import JOINT_NAMES, SMPLH_JOINT_NAMES

from fleshfit.body.keypoints import ALL_KEYPOINTS, keypoint_map, model_joint_names
from fleshfit.body.loading import load_model
from fleshfit.scan.openpose_json import BODY_25


def rest_keypoints(model):
    rest, places = model.shaped(), keypoint_map(model)
    return dict(zip(places.names, places.positions(rest.joints, rest.vertices), strict=True))


def test_keypoints_lie_where_their_names_say(model):
    at = rest_keypoints(model)
    assert set(BODY_25) <= set(at)
    for name in filter(lambda name: name.startswith("left_"), at):
        assert at[name][0] > 0
        np.testing.assert_allclose(at[name] * [-1, 1, 1], at[name.replace("left", "right")], atol=1e-3)
    assert at["nose"][2] > at["left_eye"][2] > at["left_ear"][2] and at["left_eye"][1] > at["nose"][1]
    assert at["left_big_toe"][2] > at["left_small_toe"][2] > at["left_ankle"][2] > at["left_heel"][2]
    assert at["left_big_toe"][0] < at["left_small_toe"][0] and at["left_index1"][2] > at["left_pinky1"][2]


def test_tensors_and_batches_give_the_same_points(model):
    rest, places = model.to_torch().shaped(torch.zeros(2, 3)), keypoint_map(model, ["neck", "chin", "nose"])
    assert places.names == ("neck", "nose")
    np.testing.assert_allclose(
        places.positions(rest.joints, rest.vertices)[1],
        [rest_keypoints(model)[name] for name in places.names],
        atol=1e-9,
    )


@pytest.mark.parametrize(("kind", "has_fingers", "has_face"), [("smpl", 0, 0), ("smplh", 1, 0), ("smplx", 1, 1)])
def test_hands_and_face_are_used_where_the_model_has_their_joints(smpl_files, kind, has_fingers, has_face):
    at = rest_keypoints(load_model(smpl_files[kind]))
    assert ("left_ring2" in at, "right_thumb4" in at, "chin" in at) == (has_fingers, has_fingers, has_face)
    assert (set(at) == set(ALL_KEYPOINTS)) == has_face
    assert at["nose"][2] > at["left_ear"][2] + 0.05


@pytest.mark.parametrize(("kind", "table"), [("smplh", SMPLH_JOINT_NAMES[:52]), ("smplx", JOINT_NAMES[:55])])
def test_joint_names_are_those_of_the_smplx_package(smpl_files, kind, table):
    assert list(model_joint_names(load_model(smpl_files[kind]))) == [
        name.replace("eye_smplhf", "pupil") for name in table
    ]
