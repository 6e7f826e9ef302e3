import numpy as np
import pytest

from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.motion.builtin import GRAVITY
from fleshfit.motion.choreography import centre_of_mass
from fleshfit.motion.loading import load_motion

RATE = 240
BALLS = [JOINT_INDEX["left_foot"], JOINT_INDEX["right_foot"]]


@pytest.mark.parametrize("size", [0.8, 1.0, 1.2])
@pytest.mark.parametrize(
    ("name", "weights"), [("jump", (3.5, 4.5)), ("run", (2, 2.8)), ("jumping_jacks", (2.2, 3))], ids=str
)
def test_the_ground_pushes_only_while_a_foot_is_on_it(body, name, weights, size):
    body = type(body)(body.model, size * body.vertices, size * body.joints)
    motion = load_motion(name, body)
    joints = motion.skeleton(body, motion.times(RATE)).joints
    push = np.diff(centre_of_mass(joints), 2, axis=0) * RATE**2 / GRAVITY + [0, 1, 0]  # in body weights
    heights = (joints[:, BALLS, 1] - body.joints[BALLS, 1])[1:-1]
    flying = heights.min(axis=1) > 0.04
    assert weights[0] < push[:, 1].max() < weights[1]
    assert push[:, 1].min() > -0.02
    assert np.mean(np.abs(push[:, 1]) < 0.01) > 0.1
    assert np.abs(push[flying, 1]).max(initial=0) < 0.3
    assert heights.min() > -0.01
    sliding = np.linalg.norm(joints[2:, BALLS] - joints[:-2, BALLS], axis=2) * RATE / 2
    assert np.median(sliding.min(axis=1)[push[:, 1] > 1.2]) < 0.05


def test_the_jump_starts_and_ends_standing_still(body):
    motion = load_motion("jump", body)
    joints = motion.skeleton(body, [0, 0.1, motion.duration]).joints
    assert np.ptp(joints, axis=0).max() < 1e-3


def test_names_are_taken_as_people_type_them(body):
    assert load_motion("Jumping-Jacks", body).name == "jumping_jacks"
