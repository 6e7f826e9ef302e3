"""Taking out what motion capture adds to a motion. Each of these would strike the flesh like a hammer."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from fleshfit.motion.motion import Clip

# A step between frames is out of the ordinary past both a size and a speed.
JOINT_STEP, JOINT_SPEED = np.radians(8), 20.0
ROOT_STEP, ROOT_SPEED = 0.03, 4.0
# Converters that filter their output smear the leap from the calibration pose over up to this long.
LONGEST_LEAP_SECONDS = 0.06
BLEND_SECONDS = 0.08


def without_calibration(clip: Clip) -> Clip:
    """The clip without a pose that was added at either end: one that the whole body leaps from, or to."""
    quaternions = clip.with_continuous_signs().quaternions
    steps = 2 * np.linalg.norm(np.diff(quaternions, axis=0), axis=2).mean(axis=1)
    start, end = _added_frames(steps, clip.frame_rate), len(clip) - _added_frames(steps[::-1], clip.frame_rate)
    return clip[start:end] if end - start >= 2 else clip


def _added_frames(steps: np.ndarray, frame_rate: float) -> int:
    held = int(np.argmax(steps > 1e-4))
    longest = max(1, int(LONGEST_LEAP_SECONDS * frame_rate))
    afterwards = steps[held + longest :][: max(5, int(frame_rate / 2))]
    if len(afterwards) == 0:
        return 0
    fast = steps[held:] > max(np.radians(2.5), 2.5 * np.median(afterwards))
    leap = int(np.argmin(fast))
    if not 0 < leap <= longest:
        return 0
    return held + (1 if leap == 1 else 2 * leap + 1)  # a smeared leap rings for as long again


def without_glitches(clip: Clip) -> Clip:
    """The clip with spikes removed and sudden jumps blended: swapped markers, flipped joints, cuts between takes."""
    quaternions = clip.with_continuous_signs().quaternions
    blend = BLEND_SECONDS * clip.frame_rate
    for joint in range(quaternions.shape[1]):
        # A quaternion moves by half the angle.
        jumps = _jumps(quaternions[:, joint], max(JOINT_STEP, JOINT_SPEED / clip.frame_rate) / 2)
        if jumps.any():
            quaternions[:, joint] += gaussian_filter1d(jumps, blend, axis=0, mode="nearest") - jumps
    jumps = _jumps(clip.translation, max(ROOT_STEP, ROOT_SPEED / clip.frame_rate))
    # Where the actor is on the floor does not matter, so a jump across it is dropped. Height has to be regained.
    translation = clip.translation - jumps
    translation[:, 1] += gaussian_filter1d(jumps[:, 1], 2 * blend, mode="nearest")
    return Clip(quaternions / np.linalg.norm(quaternions, axis=2, keepdims=True), translation, clip.frame_rate)


def _jumps(values: np.ndarray, least: float) -> np.ndarray:
    """The running sum of whatever single steps have in excess of the steps around them."""
    steps = np.diff(values, axis=0)
    large = np.flatnonzero(np.linalg.norm(steps, axis=1) > least)
    padded = np.pad(steps, [(2, 2), (0, 0)], mode="reflect")
    usual = np.median(padded[large[:, None] + np.arange(5)], axis=1)
    excess = steps[large] - usual
    is_jump = np.linalg.norm(excess, axis=1) > np.maximum(least, np.linalg.norm(usual, axis=1))
    jumps = np.zeros_like(values)
    jumps[large[is_jump] + 1] = excess[is_jump]
    return np.cumsum(jumps, axis=0)
