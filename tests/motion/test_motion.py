import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from fleshfit.core.errors import FleshfitError
from fleshfit.motion.curves import smooth_curve
from fleshfit.motion.motion import Clip


@pytest.mark.parametrize("rate", [30, 120, 1000])
def test_a_wave_at_the_cutoff_is_halved_without_lag(rate):
    t = np.arange(6 * rate) / rate
    waves = np.sin(2 * np.pi * np.outer(t, [2, 10]))
    middle = slice(2 * rate, 4 * rate)
    np.testing.assert_allclose(smooth_curve(waves, rate, 10)(t)[middle], waves[middle] * [1, 0.5], atol=1e-3)


@pytest.mark.parametrize("cutoff", [None, 10])
def test_free_fall_passes_unchanged_to_the_very_ends(cutoff):
    t = np.arange(30) / 60
    curve = smooth_curve((2 * t - 9.81 / 2 * t**2)[:, None], 60, cutoff)
    np.testing.assert_allclose(curve(np.linspace(0, t[-1], 100), 2), -9.81, atol=0.01)


def test_a_spin_is_interpolated_through_many_turns():
    t = np.arange(121) / 60
    spin = Rotation.from_rotvec(np.outer(t, [0, 12, 5]))
    motion = Clip.from_poses(spin.as_rotvec()[:, None], np.zeros((121, 3)), 60).motion("spin")
    between = np.linspace(0, 2, 77)
    expected = Rotation.from_rotvec(np.outer(between, [0, 12, 5])).as_matrix()
    np.testing.assert_allclose(motion.sample(between)[0][:, 0], expected, atol=1e-4)


def test_acceleration_is_continuous_across_frames_and_past_both_ends():
    rng = np.random.default_rng(0)
    motion = Clip.from_poses(0.1 * rng.normal(size=(9, 2, 3)), rng.normal(size=(9, 3)), 30).motion("noise", 10)

    def largest_jump(step):
        rotations, translation = motion.sample(np.arange(-0.05, motion.duration + 0.05, step))
        return max(np.abs(np.diff(values, 3, axis=0)).max() / step**2 for values in (rotations, translation))

    assert largest_jump(1e-4) == pytest.approx(largest_jump(1e-3) / 10, rel=0.2)


def test_two_frames_make_a_steady_motion():
    motion = Clip.from_poses(np.zeros((2, 1, 3)), np.array([[0.0, 0, 0], [1, 0, 0]]), 10).motion("two", 10)
    assert motion.sample(0.025)[1] == pytest.approx([0.25, 0, 0])


def test_trimming_restarts_the_clock(run):
    part = run.trimmed(0.2, 0.5)
    assert len(part.times(30)) == 10
    np.testing.assert_allclose(part.sample([0, 0.3])[0], run.sample([0.2, 0.5])[0], atol=1e-9)
    with pytest.raises(FleshfitError, match="has nothing from 3"):
        run.trimmed(3)
