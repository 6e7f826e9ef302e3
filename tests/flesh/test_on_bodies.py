import numpy as np
import pytest
from scipy.spatial import ConvexHull

from fleshfit.body.loading import load_model
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.body.stored import Body
from fleshfit.core.surface import vertex_areas
from fleshfit.flesh.drive import drives
from fleshfit.flesh.layer.build import LayerSettings
from fleshfit.flesh.loads import Belt
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate
from fleshfit.flesh.simulator import Simulator
from fleshfit.flesh.variance import relative_error
from fleshfit.motion.loading import load_motion
from fleshfit.motion.motion import Clip
from fleshfit.tissue.control_points import POINT_NAMES, control_vertices
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.parameters import HIGH, LOW, uniform_tissue
from fleshfit.tissue.traits import likely_shape


@pytest.fixture(scope="module")
def body(model):
    return Body(model, model.shape_prior("female").mean)


@pytest.fixture(scope="module")
def flesh(body):
    return make_flesh(body)


@pytest.fixture(scope="module")
def landing(body):
    return load_motion("jump", body.shaped).trimmed(1.55, 1.75)


@pytest.fixture(scope="module")
def colormap(flesh, landing):
    return simulate(flesh.layer, flesh.material, landing).motion_variance


@pytest.fixture(scope="module")
def builds(model):
    people = {"thin": ("male", 1.9, 15), "heavy": ("female", 1.6, 45)}
    return {name: make_flesh(Body(model, likely_shape(*person))) for name, person in people.items()}


def held(pose, velocity=(0, 0, 0)):
    return Clip.from_poses(np.array([pose] * 4), np.outer(np.arange(4) / 10, velocity), 10).motion("held")


def test_without_gravity_a_pose_alone_displaces_nothing(body, flesh):
    pose = np.random.default_rng(0).normal(scale=0.5, size=(22, 3))
    pose[JOINT_INDEX["left_elbow"]] = (np.pi, 0, 0)  # a twist that makes the blended matrices singular
    frames = []
    result = simulate(flesh.layer, flesh.material, held(pose), SimulationSettings(gravity=0), on_frame=frames.append)
    assert result.peak_displacement < 1e-7
    np.testing.assert_allclose(frames[-1].skin, body.shaped.posed(pose).vertices, atol=1e-7)


def test_standing_upright_at_constant_velocity_displaces_nothing(flesh):
    facing_sideways = np.array([[0, 1.0, 0]])
    assert simulate(flesh.layer, flesh.material, held(facing_sideways, (30, 5, -4))).peak_displacement < 1e-7


def test_the_drive_is_the_body_models_own_skinning(body, flesh, landing):
    layer, drive = flesh.layer, next(drives(flesh.layer, landing, 0.001, 70))
    vertices = layer.moving_vertices
    vertices = vertices[(layer.nodes[layer.skin_nodes[vertices]] == body.shaped.vertices[vertices]).all(axis=1)]
    before, now, after = body.shaped.posed(*landing.poses([0.0699, 0.07, 0.0701])).vertices[:, vertices]
    assert len(vertices) > 3000
    np.testing.assert_allclose(drive.positions[layer.skin_nodes[vertices]], now, atol=1e-4)
    np.testing.assert_allclose(
        drive.accelerations[layer.skin_nodes[vertices]], (before - 2 * now + after) / 1e-8, atol=0.1
    )


def test_soft_parts_move_and_rigid_ones_do_not(model, colormap):
    at_points = dict(zip(POINT_NAMES, colormap[control_vertices(model)[0]], strict=True))
    assert all(0.002 < at_points[name] < 0.05 for name in ("belly", "buttock", "breast", "front_thigh"))
    x, y, _ = model.template.T
    assert not colormap[(y > y.max() - 0.1) | (y < y.min() + 0.02) | (np.abs(x) > x.max() - 0.08)].any()


def error(body, colormap, reference):
    return relative_error(colormap, reference.motion_variance, vertex_areas(body.shaped.vertices, body.model.faces))


def test_the_colormap_is_within_5_percent_of_a_converged_run(body, flesh, landing, colormap):
    tight = SimulationSettings(steps_per_second=960, tolerance=0.005)
    assert error(body, colormap, simulate(flesh.layer, flesh.material, landing, tight)) < 0.05


def test_the_colormap_is_within_15_percent_of_a_finer_mesh_and_step(body, landing, colormap):
    fine = make_flesh(body, settings=LayerSettings(refinement=1))
    assert error(body, colormap, simulate(fine.layer, fine.material, landing, SimulationSettings(30, 300))) < 0.15


def test_a_belt_takes_in_the_waist_and_stays_on_in_motion(body, flesh, landing):
    height = body.shaped.joints[JOINT_INDEX["spine1"], 1]
    band = np.abs(body.shaped.vertices[:, 1] - height) < 0.015
    simulator = Simulator(flesh.layer, flesh.material, landing, loads=[Belt(tightening=0.05)])
    for frame in (simulator.frame, *[simulator.advance() for _ in range(4)][-1:]):
        girths = [ConvexHull((body.shaped.vertices + u)[band][:, ::2]).area for u in (0, frame.skin_displacement)]
        assert girths[0] - girths[1] == pytest.approx(0.05, abs=0.01)


def no_lasting_harm(flesh, corner, motion):
    flesh = flesh.with_tissue(uniform_tissue(*np.where(corner, HIGH, LOW)))
    simulator = Simulator(flesh.layer, flesh.material, motion)
    while simulator.time < motion.duration + (simulator.effort.inverted_last > 0):
        simulator.step()
    return np.isfinite(simulator.motion_variance).all() and simulator.effort.inverted_last == 0


@pytest.mark.parametrize(
    ("build", "corner"),
    [("heavy", (0, 0, 0, 0, 1)), ("heavy", (0, 1, 1, 1, 1)), ("thin", (0, 0, 1, 1, 1)), ("thin", (1, 1, 1, 0, 0))],
)
def test_a_landing_does_no_harm_at_the_corners(builds, build, corner):
    flesh = builds[build]
    assert no_lasting_harm(flesh, corner, load_motion("jump", flesh.layer.body).trimmed(1.55, 1.67))


def test_the_softest_and_thickest_flesh_gains_no_energy_in_a_long_run(builds):
    flesh = builds["thin"].with_tissue(uniform_tissue(*LOW[:4], HIGH[4]))
    simulator = Simulator(flesh.layer, flesh.material, load_motion("run", flesh.layer.body))
    while simulator.time < 2:
        simulator.step()
        assert simulator.effort.inverted_last < 50
    assert simulator.effort.inverted_max > 0, "or this is no test of flesh that buckles"


def test_every_public_clip_starts_safely_at_some_corner(builds, public):
    # benchmarks/simulation_corners.py runs the whole of each clip at every corner.
    rng = np.random.default_rng(0)
    for index, clip in enumerate(sorted((public / "motions").glob("*.bvh"))):
        flesh = builds[("thin", "heavy")[index % 2]]
        assert no_lasting_harm(flesh, rng.integers(2, size=5), load_motion(clip, flesh.layer.body).trimmed(0, 0.05)), (
            clip
        )


@pytest.mark.parametrize("layout", ["smpl", "smplx"])
def test_a_users_model_file_moves_its_flesh_too(smpl_files, layout):
    body = Body(load_model(smpl_files[layout]), np.zeros(1))
    flesh, frames = make_flesh(body), []
    landing = load_motion("jump", body.shaped).trimmed(1.55, 1.7)
    result = simulate(flesh.layer, flesh.material, landing, on_frame=frames.append)
    assert 0.01 < result.peak_displacement < 0.08 and result.effort.inverted_last == 0
    assert frames[-1].skin.shape == body.shaped.vertices.shape
