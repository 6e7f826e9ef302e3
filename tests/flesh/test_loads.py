import numpy as np
import pytest

from fleshfit.flesh.loads import DEEPEST_DENT, GIVE, Plane, Sphere
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate_skin
from fleshfit.flesh.simulator import Simulator
from fleshfit.flesh.specimens import block, rigid_motion, slab, top_centre

STILL, TIGHT = rigid_motion(1.0), SimulationSettings(tolerance=1e-3)
PAD = block(0.03, 0.12, 2, 8)


def test_a_plane_squeezes_a_slab_as_two_springs_in_series():
    layer = slab(0.03, 4)
    frame = Simulator(layer, Material(), STILL, TIGHT, [Plane(path=(0, 0.0297, 0), normal=(0, -2, 0))]).frame
    assert frame.displacement[top_centre(layer), 1] == pytest.approx(-0.0003 * 0.03 / (0.03 + GIVE), rel=0.003)


def test_a_moving_sphere_dents_the_flesh_which_then_recovers():
    ball = Sphere(path=[(0, 0.08, 0), (0, 0.06, 0), (0, 0.06, 0), (0, 0.09, 0)], times=[0, 0.2, 0.4, 0.5], radius=0.04)
    result, skin = simulate_skin(PAD, Material(), STILL, loads=[ball])
    assert not skin[0].any()
    assert np.linalg.norm(PAD.nodes + skin[10] - (0, 0.06, 0), axis=1).min() == pytest.approx(0.04, abs=0.001)
    assert np.abs(skin[-1]).max() < 3e-4 and result.effort.inverted_max == 0


def test_an_obstacle_through_the_bone_does_not_crush_the_layer():
    wall = Plane(path=[(0, 0.04, 0), (0, -0.1, 0)], times=[0, 0.5], normal=(0, -1, 0))
    result, skin = simulate_skin(PAD, Material(), STILL, loads=[wall])
    assert 0.01 < -skin[-1, top_centre(PAD), 1] <= DEEPEST_DENT * 0.03
    assert result.effort.inverted_max == 0


def test_moving_the_whole_scene_at_constant_velocity_changes_nothing():
    def pressed(velocity):
        start = np.array([0.01, 0.075, 0])
        ball = Sphere(path=[start, start + 0.3 * (velocity + np.array([0, -0.05, 0]))], times=[0, 0.3], radius=0.04)
        motion = rigid_motion(0.3, lambda t: velocity * t + [0.003 * np.sin(20 * t), 0, 0])
        return simulate_skin(PAD, Material(), motion, TIGHT, [ball])[1]

    still = pressed(np.zeros(3))
    assert np.abs(still).max() > 0.005
    np.testing.assert_allclose(pressed(np.array([30.0, -10, 20])), still, atol=1e-5)


def test_a_joint_carries_its_obstacle():
    ball, weightless = (
        Sphere(path=(0, 0.062, 0), radius=0.04, joint="pelvis"),
        SimulationSettings(gravity=0, tolerance=1e-3),
    )
    elsewhere = rigid_motion(0.1, lambda t: (1, 2, 3), lambda t: (0.5, 1, 2))
    here, there = (Simulator(PAD, Material(), motion, weightless, [ball]).frame for motion in (STILL, elsewhere))
    assert np.abs(here.displacement).max() > 0.005
    np.testing.assert_allclose(there.displacement, here.displacement, atol=1e-5)
