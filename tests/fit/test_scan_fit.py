"""Whole fits. The bodies are from full Anny, posed by its own rig, so none of them is in the model's span."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from fit_scenes import DATA, QUICK, cloud, on_mesh, person, plain_fit, scarecrow, skin_error, studio, truth
from fleshfit.body.loading import load_model
from fleshfit.fit.by_patent import fit_scan_by_patent
from fleshfit.fit.capture.subject import find_subject
from fleshfit.fit.fast import starts
from fleshfit.fit.fast.coarse import COARSE_POINTS, SHORT_REACHES, coarse_fit
from fleshfit.fit.fast.limbs import lost_area, with_limbs_found
from fleshfit.fit.fast.puppet import puppet_of
from fleshfit.fit.known import Known
from fleshfit.fit.patent.settings import PatentSettings
from fleshfit.fit.scan_fit import fit_scan
from fleshfit.measure.tape import Tape

WOMAN, MAN, SEATED = "woman_a_pose", "man_t_pose", "woman_seated"
GIRTHS = ("chest", "waist", "hip", "thigh")


def true_values(model, stem):
    return Tape(model).measure(truth(stem)["t_pose_vertices"])


def test_a_standing_cloud_gives_the_true_skin_and_measurements(model):
    fit, true = plain_fit(model), true_values(model, WOMAN)
    assert (fit.status, fit.scale.unit, fit.axes["up"], fit.axes["facing"]) == ("ok", "m", "+y", "+z")
    assert skin_error(fit, truth(WOMAN)["standing"]) < 0.004
    for name in ("height", *GIRTHS):
        assert fit.measurements[name] == pytest.approx(true[name], abs=0.008)
        assert fit.marks[name] == "observed"


def test_seated_with_fists_in_another_frame_and_unit_she_measures_the_same(model):
    fit, true = fit_scan(DATA / "scans" / f"{SEATED}.ply", model, settings=QUICK), truth(SEATED)
    assert (fit.status, fit.scale.unit) == ("ok", str(true["unit"]))
    assert fit.axes["up_vector"] @ true["to_scan"][:3, 1] * fit.scale.metres == pytest.approx(1)
    assert skin_error(fit, trimesh.transform_points(true["vertices"], true["to_scan"])) * fit.scale.metres < 0.005
    for name in GIRTHS:
        assert fit.measurements[name] == pytest.approx(plain_fit(model).measurements[name], abs=0.01)
    assert fit.marks["hand_length"] == "inferred"


def test_a_tilted_studio_far_from_the_origin(model):
    turn, shift = Rotation.from_rotvec([0.7, 0.3, 0.5]).as_matrix(), np.array([4e5, 5e6, 300])
    scene = np.vstack([person(model, WOMAN), studio(np.random.default_rng(0))])
    fit = fit_scan(cloud(scene @ turn.T + shift), model, settings=QUICK)
    assert fit.status == "ok"
    assert skin_error(fit, truth(WOMAN)["standing"] @ turn.T + shift) < 0.005
    np.testing.assert_allclose(fit.axes["up_vector"], turn[:, 1], atol=0.01)


@pytest.mark.parametrize("azimuth", [0, 180])
def test_one_depth_image_is_fitted_the_right_way_round_with_girths_inferred(model, azimuth):
    fit = fit_scan(cloud(person(model, MAN, ((azimuth, 0),), 8000)), model, settings=QUICK)
    assert (fit.status, fit.axes["facing"]) == ("ok", "+z")
    assert skin_error(fit, truth(MAN)["standing"]) < 0.008
    assert {fit.marks[name] for name in GIRTHS} == {"inferred"}


def test_without_head_and_soles_the_height_is_inferred(model):
    points = person(model, WOMAN)
    fit = fit_scan(cloud(points[(points[:, 1] > 0.04) & (points[:, 1] < 1.36)]), model, settings=QUICK)
    assert (fit.status, fit.marks["height"], fit.marks["waist"]) == ("ok", "inferred", "observed")
    assert fit.measurements["height"] == pytest.approx(true_values(model, WOMAN)["height"], abs=0.025)


def test_a_normalised_scan_has_no_centimetres_until_its_height_is_given(model):
    points, true = person(model, WOMAN), true_values(model, WOMAN)
    scan = cloud(2 * points / np.ptp(points[:, 1]))
    refused = fit_scan(scan, model, settings=QUICK)
    assert (refused.status, refused.body) == ("failed", None)
    assert "--measure height=" in refused.reason and "measurements" not in refused.report()
    fit = fit_scan(scan, model, Known({"height": true["height"]}), QUICK)
    assert (fit.status, fit.marks["height"], fit.report()["unit"]) == ("ok", "given", "from height")
    assert fit.measurements["hip"] == pytest.approx(true["hip"], abs=0.008)


def test_a_mistyped_height_does_not_resize_a_scan_and_pass_as_ok(model):
    height = true_values(model, WOMAN)["height"] + 0.1
    fit = fit_scan(cloud(person(model, WOMAN)), model, Known({"height": height}), QUICK)
    assert fit.status == "poor" and "--unit unknown" in fit.reason


@pytest.mark.parametrize(("less", "status"), [(0.02, "ok"), (0.15, "poor")])
def test_a_given_value_is_kept_and_doubted_if_the_scan_contradicts_it(model, less, status):
    waist = true_values(model, WOMAN)["waist"] - less
    fit = fit_scan(cloud(person(model, WOMAN)), model, Known({"waist": waist}, sex="female"), QUICK)
    assert (fit.status, fit.marks["waist"], "waist is given" in fit.reason) == (status, "given", status == "poor")
    for vertices in (fit.body.shaped.vertices, model.shaped(fit.body.betas).vertices):
        assert Tape(model).measure(vertices)["waist"] == pytest.approx(waist, abs=5e-4)


def test_offsets_follow_a_bump_that_the_model_lacks_and_stay_put_elsewhere(model):
    vertices = truth(MAN)["standing"]
    peak = vertices[(np.abs(vertices[:, :2] - [0.08, 1.2]) < 0.02).all(axis=1)]
    peak = peak[peak[:, 2].argmax()]
    bumped = vertices + np.outer(np.exp(-np.sum((vertices - peak) ** 2, axis=1) / 0.025**2), [0, 0, 0.008])
    points = on_mesh(trimesh.Trimesh(bumped, model.faces, process=False), 20_000, noise=0)
    fit = fit_scan(cloud(points), model, settings=replace(QUICK, points=20_000))
    near = cKDTree(trimesh.transform_points(fit.points, fit.body.to_scan)).query(peak + [0, 0, 0.008], 10)[1]  # noqa: RUF005
    assert fit.offset_distances[near].mean() < 0.001 < 0.003 < fit.distances[near].mean()
    assert np.median(np.linalg.norm(fit.body.offsets, axis=1)) < 0.001


def test_a_body_forced_back_to_front_is_not_ok(model):
    fit = fit_scan(cloud(person(model, WOMAN)), model, Known(up="y", facing="-z"), QUICK)
    assert fit.status != "ok" and fit.reason


@pytest.mark.parametrize("shape", [trimesh.creation.capsule(1.4, 0.16), scarecrow()])
def test_what_is_no_person_is_not_ok(model, shape):
    known = Known(up="y" if shape.extents[1] > 1 else "z")
    fit = fit_scan(cloud(on_mesh(shape, 8000)), model, known, QUICK)
    assert fit.status != "ok" and fit.reason


def test_a_limb_that_starts_far_off_is_found(model):
    puppet, subject = puppet_of(model), find_subject(cloud(person(model, MAN)), 8000)
    few = subject.cloud.thinned(COARSE_POINTS)
    state = starts.best_start(puppet, subject, starts.Hints(lambda stature: 1.0), 0.3)[1].state
    state.pose[16] = (0, -1.9, 0)
    stuck = coarse_fit(puppet, few, state, SHORT_REACHES[-2:], 0.3)
    assert lost_area(few, with_limbs_found(puppet, few, stuck, 0.3)) < 0.005 < 0.05 < lost_area(few, stuck)


def test_a_standing_body_is_found_when_the_network_sees_nothing(model, monkeypatch):
    found = starts.find_joints(person(model, WOMAN))
    monkeypatch.setattr(starts, "find_joints", lambda *_: replace(found, confidence=0 * found.confidence))
    assert skin_error(fit_scan(cloud(person(model, WOMAN)), model, settings=QUICK), truth(WOMAN)["standing"]) < 0.005


@pytest.mark.parametrize("layout", ["smpl", "smplx"])
def test_a_user_s_model_goes_through_the_same_fit(model, smpl_files, layout):
    fit = fit_scan(cloud(person(model, MAN)), load_model(smpl_files[layout]), settings=QUICK)
    assert fit.status == "ok"
    for name in ("height", "waist", "hip"):
        assert fit.measurements[name] == pytest.approx(true_values(model, MAN)[name], abs=0.025)


def test_the_patent_s_recipe_ends_in_the_scan_s_own_frame(model):
    turn = 100 * Rotation.from_rotvec([np.pi / 2, 0, 0]).as_matrix()
    fit = fit_scan_by_patent(
        cloud(person(model, MAN) @ turn.T), model, None, PatentSettings(iterations=40, points=1500)
    )
    assert (fit.method, fit.scale.unit, fit.axes["up"], fit.body.offsets) == ("patent", "cm", "+z", None)
    assert not fit.body.betas[10:].any()
    assert skin_error(fit, truth(MAN)["standing"] @ turn.T) < 3


def test_the_kinect_scan_with_its_inner_caps(model, public):
    fit = fit_scan(public / "scans" / "kinect_tpose.ply", model)
    assert (fit.status, fit.scale.unit, fit.axes["up"], fit.axes["facing"]) == ("ok", "mm", "+z", "+x")
    assert fit.measurements["height"] == pytest.approx(1.734, abs=0.02)
    assert np.median(fit.distances) < 0.0025 and np.median(fit.offset_distances) < 0.0005
