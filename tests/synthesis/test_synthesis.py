"""These load Anny, which takes two minutes the first time, so they run only with FLESHFIT_TEST_ANNY=1, as in CI."""

import os
from itertools import islice

import igl
import numpy as np
import pytest
import trimesh

from fleshfit.body.open_model import read_open_model, write_open_model
from fleshfit.body.transfer import correspondence
from fleshfit.core.surface import vertex_areas
from fleshfit.synthesis.adults import random_adults
from fleshfit.synthesis.anny_rig import anny_rig
from fleshfit.synthesis.open_model import anny_model, standardised
from fleshfit.synthesis.scans import scan_of

pytestmark = pytest.mark.skipif(not os.environ.get("FLESHFIT_TEST_ANNY"), reason="needs Anny: set FLESHFIT_TEST_ANNY=1")


@pytest.fixture(scope="module")
def adults():
    return list(islice(random_adults(anny_rig(), np.random.default_rng(123)), 60))


def _mean_gap(model, vertices, truth):
    areas = vertex_areas(model.template, model.faces)
    gaps = vertices - truth
    return np.average(np.linalg.norm(gaps - np.average(gaps, 0, areas), axis=1), weights=areas)


def test_the_shipped_model_holds_new_adults_over_the_whole_range(model, adults):
    for adult in adults:
        assert (
            _mean_gap(model, model.shaped(correspondence(model).open_betas(adult.vertices)).vertices, adult.vertices)
            < 0.002
        )


def test_pose_blend_shapes_bring_skinning_nearer_to_annys_rig(model, adults):
    shaped = model.shaped(correspondence(model).open_betas(adults[0].vertices))
    pose = np.zeros((24, 3))
    pose[[16, 17, 20, 22]] = [0.7, 0, -1], [0.7, 0, 1], [1.2, 0, 0], [0, 0, -1.1]
    posed, truth = shaped.posed(pose), adults[0].body.posed(pose)[0]
    plain = posed.skeleton.skin(shaped.vertices, model.skin_weights)
    corrected = np.linalg.norm(posed.vertices - plain, axis=1) > 0.005
    shift = np.median(plain - truth, axis=0)
    with_, without = (np.linalg.norm(v - truth - shift, axis=1)[corrected].mean() for v in (posed.vertices, plain))
    assert with_ < 0.6 * without


def test_a_small_build_survives_its_file(tmp_path):
    built = standardised(anny_model(anny_rig(), bodies=400, seed=5), components=20)
    write_open_model(tmp_path / "model.npz", built)
    read = read_open_model(tmp_path / "model.npz")
    rng = np.random.default_rng(0)
    betas, pose = rng.normal(size=20), rng.normal(0, 0.3, (24, 3))
    np.testing.assert_allclose(*(each.shaped(betas).posed(pose).vertices for each in (read, built)), atol=1e-4)
    assert np.ptp(read.shaped(read.shape_prior("male").mean).vertices[:, 1]) > np.ptp(read.template[:, 1]) + 0.02


def test_a_scan_lies_on_its_truth_with_the_noise_asked_for(adults):
    scan = scan_of(adults[1], np.full((22, 3), 0.1), np.random.default_rng(0), count=5000, noise=0.002)
    points = trimesh.transform_points(scan.points, np.linalg.inv(scan.to_scan))
    squared = igl.point_mesh_squared_distance(points, scan.vertices, anny_rig().faces)[0]
    assert np.sqrt(squared.mean()) == pytest.approx(0.002, rel=0.1)
