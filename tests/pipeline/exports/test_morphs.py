import numpy as np
import pytest

from fleshfit.pipeline.exports.morphs import MAX_TARGETS, MorphCompressor


def compressed(frames):
    compressor = MorphCompressor(frames.shape[1])
    for frame in frames:
        compressor.add(frame)
    morphs = compressor.finish()
    misses = np.tensordot(morphs.weights, morphs.targets, 1) - frames
    return morphs, np.sqrt((misses**2).sum(axis=2).mean())


@pytest.mark.parametrize("count", [7, 96, 500])
def test_frames_of_five_shapes_take_five_targets_and_a_constant_one(count):
    rng = np.random.default_rng(count)
    morphs, error = compressed(0.01 * np.tensordot(rng.normal(size=(count, 5)), rng.normal(size=(5, 200, 3)), 1))
    assert len(morphs.targets) == 6
    assert error < 1e-6
    assert (morphs.weights.min(), morphs.weights.max()) == (0, 1)


def test_past_the_limit_the_error_is_reported_and_near_the_best_possible():
    rng = np.random.default_rng(0)
    frames = (rng.normal(size=(600, 300)) / np.arange(1, 301) @ rng.normal(size=(300, 900))).reshape(600, 300, 3) / 100
    morphs, error = compressed(frames)
    best = np.sqrt((np.linalg.svdvals(frames.reshape(600, -1))[MAX_TARGETS - 1 :] ** 2).sum() / (600 * 300))
    assert len(morphs.targets) == MAX_TARGETS
    assert morphs.rms_error == pytest.approx(error, rel=0.01)
    assert error < 1.05 * best


def test_still_flesh_takes_one_target():
    morphs, error = compressed(np.zeros((3, 10, 3)))
    assert (len(morphs.targets), error) == (1, 0)
