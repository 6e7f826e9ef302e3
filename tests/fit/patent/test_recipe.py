import numpy as np
import pytest

from fleshfit.body.loading import load_model
from fleshfit.core.errors import FleshfitError
from fleshfit.fit.patent.recipe import fit_patent
from fleshfit.fit.patent.settings import PatentSettings
from fleshfit.measure.tape import Tape
from fleshfit.scan.joints import PATENT_JOINTS, find_joints
from patent_problem import TARGETS, small_problem, true_keypoints
from sample_scans import upright_sample


def test_the_whole_recipe_fits_a_body_from_outside_the_model(model, device):
    points, truth = upright_sample("table4_man")
    settings = PatentSettings(points=3000, device=device)
    fit = fit_patent(model, points, find_joints(points, None, PATENT_JOINTS), TARGETS, settings)
    assert np.median(np.linalg.norm(fit.body.posed().vertices - truth["vertices"], axis=1)) < 0.025
    np.testing.assert_allclose(
        Tape(model).only(list(TARGETS)).of_shape(fit.body.betas), list(TARGETS.values()), atol=1e-3
    )
    for stage in (1, 2):
        assert (np.diff(fit.history["total"][fit.stages == stage]) <= 0).all()
    assert len(fit.body.betas) == 10 and fit.backend == "kdtree"


def test_a_stage_ends_when_the_loss_no_longer_falls(model):
    problem = small_problem(model, chamfer_weight=0, joint_weight=0, patience=3)
    fit = fit_patent(model, problem.points, problem.keypoints, None, problem.settings)
    assert fit.stages.tolist() == [1] * 4 + [2] * 4 and not fit.losses.any()


def test_finger_keypoints_bend_the_fingers_of_a_users_model(smpl_files):
    model = load_model(smpl_files["smplx"])
    pose = np.zeros((model.joint_count, 3))
    pose[25, 2] = -0.8  # the left index finger
    posed = model.shaped().posed(pose)
    keypoints = true_keypoints(model, posed.joints, posed.vertices)
    weights = {"finger": 1, "shoulder": 1, "hip": 1}
    settings = PatentSettings(0, points=50, iterations=2, first_joint_weights=weights, second_joint_weights=weights)
    bends = fit_patent(model, posed.vertices, keypoints, None, settings).body.pose
    assert bends.shape == pose.shape and bends[25:, 2].argmin() == 0 and bends[25, 2] < 0


def test_backends_that_cannot_run_are_named(model, tmp_path, monkeypatch):
    problem = small_problem(model)
    monkeypatch.setenv("FLESHFIT_PYTORCH3D", str(tmp_path))
    for backend, cause in {"pytorch3d": "make pytorch3d", "faiss": "kdtree, pytorch3d"}.items():
        with pytest.raises(FleshfitError, match=cause):
            fit_patent(model, problem.points, problem.keypoints, backend=backend)
