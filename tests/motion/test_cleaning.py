import numpy as np
import pytest

from fleshfit.motion.cleaning import without_calibration, without_glitches
from fleshfit.motion.loading import load_motion
from fleshfit.motion.motion import Clip


def frames_of(motion, rate=120):
    return motion.poses(motion.times(rate))


def peak_acceleration(clip, body):
    joints = clip.motion("clip", 10).skeleton(body, np.arange(len(clip)) / clip.frame_rate).joints
    return np.linalg.norm(np.diff(joints, 2, axis=0), axis=2).max() * clip.frame_rate**2


@pytest.mark.parametrize("rate", [30, 60, 120])
@pytest.mark.parametrize("name", ["jump", "run", "jumping_jacks"])
def test_a_clean_clip_is_left_alone(body, name, rate):
    clip = Clip.from_poses(*frames_of(load_motion(name, body), rate), rate)
    cleaned = without_glitches(without_calibration(clip))
    np.testing.assert_allclose(cleaned.rotations, clip.rotations, atol=1e-12)
    np.testing.assert_array_equal(cleaned.translation, clip.translation)


@pytest.mark.parametrize("rate", [30, 120])
@pytest.mark.parametrize(("before", "after"), [(1, 0), (25, 0), (0, 1), (1, 3)])
def test_calibration_poses_are_dropped(run, before, after, rate):
    poses, translation = frames_of(run, rate)
    padded = [np.pad(values, [(before, after)] + [(0, 0)] * (values.ndim - 1)) for values in (poses, translation)]
    np.testing.assert_array_equal(without_calibration(Clip.from_poses(*padded, rate)).translation, translation)


@pytest.mark.parametrize("fault", ["spike", "flip", "teleport"])
def test_a_glitch_no_longer_strikes_the_body(body, fault):
    poses, translation = frames_of(load_motion("jumping_jacks", body).trimmed(0, 2))
    clean = peak_acceleration(Clip.from_poses(poses, translation, 120), body)
    if fault == "teleport":
        translation[100:] += [2, 0.1, -1]
    else:
        poses[100 : 102 if fault == "spike" else None, 1, 0] += 1.0
    faulty = Clip.from_poses(poses, translation, 120)
    assert peak_acceleration(faulty, body) > 10 * clean
    assert peak_acceleration(without_glitches(faulty), body) < 2 * clean


def test_the_filter_takes_out_jitter(body):
    poses, translation = frames_of(load_motion("jumping_jacks", body))
    clean = peak_acceleration(Clip.from_poses(poses, translation, 120), body)
    rng = np.random.default_rng(0)
    noisy = Clip.from_poses(rng.normal(poses, np.radians(0.2)), rng.normal(translation, 0.001), 120)
    assert np.abs(np.diff(noisy.translation, 2, axis=0)).max() * 120**2 > 2 * clean
    assert peak_acceleration(noisy, body) < 1.4 * clean
