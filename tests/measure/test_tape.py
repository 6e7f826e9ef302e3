import numpy as np
import pytest
import torch
import trimesh
from scipy.spatial import ConvexHull

from fleshfit.body.landmarks import landmarks
from fleshfit.body.loading import load_model
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.body.transfer import correspondence
from fleshfit.core.errors import FleshfitError
from fleshfit.fit.from_measurements.generator import generate_body
from fleshfit.measure.definitions import AXES
from fleshfit.measure.placing import part_faces
from fleshfit.measure.tape import PATENT_NAMES, Tape


@pytest.fixture(scope="module")
def tape(model):
    return Tape(model)


@pytest.fixture(scope="module")
def betas(model):
    return np.vstack([model.shape_prior(sex).sample(np.random.default_rng(1), 2) for sex in ("female", "male")])


@pytest.fixture(scope="module")
def heavy(model):
    return generate_body(model, {"height": 1.65, "mass": 140}, "female").shaped.vertices


def test_every_measurement_is_there(tape):
    extensions = {"hip", "hip_width", "waist_width", "thigh_length", "upper_arm_length", "shoulder_width"}
    assert {*PATENT_NAMES, *extensions, "volume", "mass"} <= set(tape.names)
    assert len(tape.names) >= 28


def test_cuts_and_volume_equal_trimesh_and_scipy(model, tape, betas, heavy):
    points, known = landmarks(model), tape.definitions
    for vertices in [*model.shaped(betas[::2]).vertices, heavy]:
        values = tape.measure(vertices)
        assert values["volume"] == pytest.approx(trimesh.Trimesh(vertices, model.faces).volume, abs=1e-9)
        for each in (each for each in known.measurements.values() if each.part):
            origin = np.vstack([points[name].positions(vertices) for name in each.points]).mean(0)
            part = trimesh.Trimesh(vertices, part_faces(model, known.parts[each.part], known.landmarks), process=False)
            section = trimesh.intersections.mesh_plane(part, each.unit_normal, origin).reshape(-1, 3)
            flat = trimesh.transform_points(section, trimesh.geometry.plane_transform(origin, each.unit_normal))[:, :2]
            expected = ConvexHull(flat).area if each.kind == "girth" else np.ptp(section @ AXES[each.along])
            assert values[each.name] == pytest.approx(expected, abs=1e-7), each.name


def test_parts_leave_out_none_of_a_usual_body(model, tape, betas):
    """Here the section is of the whole mesh, and owes nothing to the definitions' parts."""
    vertices = model.shaped(betas[0]).vertices
    mesh, values = trimesh.Trimesh(vertices, model.faces, process=False), tape.measure(vertices)
    for name, trace in (
        tape.only(["chest", "waist", "hip", "hip_at_crotch", "head", "knee", "calf"]).traces(vertices).items()
    ):
        section = trimesh.intersections.mesh_plane(mesh, [0, 1, 0], trace[0]).reshape(-1, 3)
        section = section[section[:, 0] > 0] if name in ("knee", "calf") else section
        assert values[name] == pytest.approx(ConvexHull(section[:, [0, 2]]).area, abs=1e-7), name


def test_no_arm_or_other_thigh_gets_into_a_girth(model, tape, heavy):
    def moved_by(*joints):
        return model.body_weights[:, [JOINT_INDEX[joint] for joint in joints]].sum(1) > 0.9

    before, crowded = tape.measure(heavy), heavy.copy()
    arms = moved_by("left_shoulder", "left_elbow", "left_wrist", "right_shoulder", "right_elbow", "right_wrist")
    arms &= np.abs(model.template[:, 0]) > 0.26
    crowded[arms, 1] -= 1.5 * (np.abs(heavy[arms, 0]) - 0.25)  # hanging through the planes of chest, waist and hip
    assert crowded[arms, 1].min() < tape.traces(heavy)["hip"][0, 1]
    for name in ("chest", "underbust", "waist", "hip"):
        assert tape.measure(crowded)[name] == before[name]
    crowded[moved_by("right_hip", "right_knee") & (model.template[:, 0] < -0.03), 0] += 0.15  # into the left leg
    for name in ("thigh", "knee", "calf"):
        assert tape.measure(crowded)[name] == before[name]


def test_landmarks_keep_their_order_from_head_to_foot(model, betas, heavy):
    order = "head_top forehead throat right_nipple navel left_buttock left_thigh left_kneecap left_calf left_heel"
    points = landmarks(model)
    for vertices in [*model.shaped(betas).vertices, heavy]:
        heights = [points[name].positions(vertices)[0, 1] for name in order.split()]
        assert heights == sorted(heights, reverse=True)
        assert heights[0] - heights[-1] == pytest.approx(np.ptp(vertices[:, 1]), abs=0.008)


def test_values_scale_with_the_body_and_ignore_where_it_stands(model, tape):
    powers = [1 if each.quantity == "length" else 3 for each in tape.definitions.measurements.values()]
    moved = 1.2 * model.template + [1, -2, 3]
    assert tape.values(moved) == pytest.approx(tape.values(model.template) * 1.2 ** np.array(powers), rel=1e-9)


def test_the_jacobian_equals_finite_differences(model, tape, betas):
    step = 1e-6 * np.random.default_rng(0).normal(size=model.component_count)
    values, jacobian = tape.linearised(betas[0])
    ahead, behind = tape.values(model.shaped(np.array([betas[0] + step, betas[0] - step])).vertices)
    assert values == pytest.approx((ahead + behind) / 2, rel=1e-6)
    assert jacobian @ step == pytest.approx((ahead - behind) / 2, rel=1e-3, abs=1e-13)


def test_batches_and_tensors_agree_and_autograd_matches_finite_differences(model, tape, betas, device):
    bodies = model.shaped(betas.reshape(2, 2, -1)).vertices
    tensor = torch.tensor(bodies, device=device, requires_grad=True)
    values = tape.values(tensor)
    assert values.device == tensor.device
    assert np.array_equal(values.detach().cpu(), tape.values(bodies))
    assert np.array_equal(values.detach().cpu()[1, 0], tape.values(bodies[1, 0]))
    weights = np.random.default_rng(0).normal(size=len(tape.names))
    (values[1, 0] @ torch.tensor(weights, device=device)).backward()
    assert not tensor.grad[0].any()
    step = 1e-9 * np.random.default_rng(1).normal(size=bodies.shape[2:])
    change = (tape.values(bodies[1, 0] + step) - tape.values(bodies[1, 0] - step)) @ weights / 2
    assert float((tensor.grad[1, 0].cpu().numpy() * step).sum()) == pytest.approx(change, rel=1e-3)


def test_a_shorter_tape_reads_the_same(model, tape, betas):
    offsets = 1e-3 * np.random.default_rng(0).normal(size=model.template.shape)
    whole = tape.measure(model.shaped(betas[0, :10], offsets).vertices)
    assert tape.only(["hip", "height"]).of_shape(betas[0, :10], offsets) == pytest.approx(
        [whole["hip"], whole["height"]]
    )


def test_another_models_vertices_are_refused(model, tape):
    with pytest.raises(FleshfitError, match="vertices"):
        tape.values(model.template[:100])


@pytest.mark.parametrize("layout", ["smpl", "smplx"])
def test_a_users_model_reads_as_its_copy_on_the_open_mesh(smpl_files, tape, layout):
    theirs = load_model(smpl_files[layout])
    vertices = theirs.shaped(np.array([1.0, -1.0, 0.5])).vertices
    copy = correspondence(theirs).from_model(vertices)
    assert Tape(theirs).measure(vertices) == pytest.approx(tape.measure(copy), rel=0.025)
