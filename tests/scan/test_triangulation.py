import numpy as np
import pytest

from fleshfit.scan.cameras import ring_cameras
from fleshfit.scan.joints import PATENT_JOINTS
from fleshfit.scan.triangulation import Detections, triangulate, with_sides_agreed

CAMERAS = PATENT_JOINTS.cameras
TRUTH = np.random.default_rng(0).uniform(-0.4, 0.4, (20, 3))
NAMES = tuple(f"{side}_{number}" for number in range(10) for side in ("left", "right"))


def exact(cameras=CAMERAS):
    return Detections(NAMES, cameras.project(TRUTH), np.ones((len(cameras), len(TRUTH))))


def test_cameras_against_cases_worked_by_hand():
    # At 90° the picture's edge is as far from the centre as the camera is. Turning anticlockwise, seen from above,
    # brings the nose (+Z) to the picture's right.
    pixels = ring_cameras((1, 4, 7)).project(np.array([[1.2, 0.6, 0], [0, 0, 0.3]]))
    np.testing.assert_allclose(pixels[[0, 2], 0], [[512, 128], [0, 128]], atol=1e-9)
    np.testing.assert_allclose(pixels[1, 1], [320, 256])


def test_exact_detections_give_the_points_back():
    result = triangulate(exact(), CAMERAS)
    np.testing.assert_allclose(result.positions, TRUTH, atol=1e-12)
    assert (result.view_count == 7).all() and result.disagreement < 1e-9


def one_joint_as_the_patent_words_it(pixels, confidence):
    def solve(views):
        rows, sides = [], []
        for view in views:
            for axis, slope in enumerate((pixels[view] - 256) / 256):
                rows.append(CAMERAS.rotations[view, axis] - slope * CAMERAS.rotations[view, 2])
                sides.append(slope * CAMERAS.shifts[view, 2] - CAMERAS.shifts[view, axis])
        point = np.linalg.lstsq(rows, sides)[0]
        return np.linalg.norm(CAMERAS.project(point[None])[views, 0] - pixels[views], axis=1).mean(), point, views

    error, point, views = solve([view for view in range(7) if confidence[view] >= 0.35])
    while not (error < 5 or len(views) < 4):
        error, point, views = min((solve([v for v in views if v != out]) for out in views), key=lambda found: found[0])
    return error, point, len(views)


@pytest.mark.parametrize("seed", range(3))
def test_all_joints_at_once_equal_the_plain_loop(seed):
    rng = np.random.default_rng(seed)
    pixels = exact().pixels + 6 * rng.standard_t(2, (7, 20, 2))
    confidence = rng.uniform(0.25, 1, (7, 20))
    result = triangulate(Detections(NAMES, pixels, confidence), CAMERAS)
    errors, points, counts = zip(
        *map(one_joint_as_the_patent_words_it, pixels.swapaxes(0, 1), confidence.T, strict=True), strict=True
    )
    np.testing.assert_allclose(result.positions, points, atol=1e-10)
    np.testing.assert_allclose(result.error, errors)
    assert result.view_count.tolist() == list(counts) and min(counts) == 3


def test_a_bad_view_is_rejected_unless_rejection_is_off():
    detections = exact()
    detections.pixels[2] += 80
    np.testing.assert_allclose(triangulate(detections, CAMERAS).positions, TRUTH, atol=1e-12)
    assert np.linalg.norm(triangulate(detections, CAMERAS, max_error=np.inf).positions - TRUTH, axis=1).min() > 0.03


@pytest.mark.parametrize("views", [[], [0], [0, 3]])
def test_too_few_or_parallel_rays_find_nothing(views):
    confidence = np.zeros((7, 1))
    confidence[views] = 1
    result = triangulate(Detections(("nose",), np.full((7, 1, 2), 256.0), confidence), CAMERAS)
    assert np.isnan(result["nose"]).all() and result.confidence[0] == 0 and result.found().names == ()


@pytest.mark.parametrize("views", [[], [3], [2, 3, 4]])
def test_exchanged_sides_are_put_back(views):
    detections = exact()
    detections.pixels[views] = detections.pixels[views][:, np.arange(20) ^ 1]
    np.testing.assert_array_equal(with_sides_agreed(detections, CAMERAS).pixels, exact().pixels)
