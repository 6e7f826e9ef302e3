import numpy as np
import pytest
from scipy.integrate import quad_vec
from scipy.optimize import fsolve

from fleshfit.flesh.material import Material
from fleshfit.flesh.ringing import fit_ringing, ring_slab
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate_skin
from fleshfit.flesh.simulator import Simulator
from fleshfit.flesh.specimens import cube, rigid_motion, slab, top_centre
from fleshfit.flesh.tension import AXES, pull_cube, uniaxial_stress

THICKNESS, G, DENSITY = 0.03, 9.81, 1000.0
ANISOTROPIC = Material(3000.0, 5000.0, 0.4, 4.0)


def sag(material, tilt, layers):
    layer, motion = slab(THICKNESS, layers), rigid_motion(0.1, turn=lambda time: (0, 0, tilt))
    simulator = Simulator(layer, material, motion, SimulationSettings(tolerance=1e-4))
    start = simulator.frame.skin_displacement[top_centre(layer)]
    np.testing.assert_allclose(simulator.advance().skin_displacement[top_centre(layer)], start, rtol=1e-3, atol=1e-8)
    return start


def test_a_tilted_stiff_slab_sags_as_linear_elasticity_says():
    shear, tilt = 1e5 / 2.8, 2.0
    constrained = shear * 2 * (1 - 0.4) / (1 - 2 * 0.4)
    expected = DENSITY * G * THICKNESS**2 / 2 * np.array([-np.sin(tilt) / shear, (1 - np.cos(tilt)) / constrained, 0])
    np.testing.assert_allclose(sag(Material(1e5, 1e5, 0.4), tilt, 4), expected, rtol=0.02, atol=1e-8)


def test_a_soft_slab_on_end_nears_its_nonlinear_sag_at_second_order():
    mu, lam, alpha, tau_normal, _, _ = ANISOTROPIC.constants()

    def strains(depth):
        """Shear and normal strain that carry the flesh above, whose weight now acts sideways and no longer down."""

        def misfit(unknown):
            shear, stretch = unknown[0], 1 + unknown[1]
            normal = (shear**2 + stretch**2 - 1) / 2
            modulus = mu * np.exp(alpha * (shear**2 / 2 + tau_normal * normal**2))
            stress = [modulus * shear * (1 + 2 * tau_normal * normal), modulus * 2 * tau_normal * normal * stretch]
            return np.add(stress, [0, lam * (stretch - 1)]) - DENSITY * G * depth * np.array([-1, 1])

        return fsolve(misfit, [0, 0])

    expected = quad_vec(strains, 0, THICKNESS, epsrel=1e-6)[0]
    errors = [np.linalg.norm(sag(ANISOTROPIC, np.pi / 2, layers)[:2] - expected) for layers in (1, 2, 4)]
    assert errors[-1] < 0.005 * np.linalg.norm(expected)
    np.testing.assert_allclose(np.log2(errors[:-1]) - np.log2(errors[1:]), 2, atol=0.2)


def test_the_fit_reads_a_known_wave():
    times = np.arange(100) / 300
    wave = np.exp(-0.2 * 60 * times) * np.sin(60 * np.sqrt(1 - 0.2**2) * times + 1)
    np.testing.assert_allclose(fit_ringing(times, wave), [60 / (2 * np.pi), 0.2], rtol=1e-6)


@pytest.mark.parametrize(("damping", "sliding"), [(0.0, 1.0), (0.05, 0.5), (0.15, 1.0), (0.3, 1.0)])
def test_a_bonded_slab_rings_at_its_frequency_with_the_damping_asked_for(damping, sliding):
    material = Material(3480.0, 3480.0, sliding=sliding, damping_ratio=damping)
    ringing = ring_slab(slab(THICKNESS, 12), material, 960)[2]
    assert ringing.frequency == pytest.approx(np.sqrt(1200 * sliding / DENSITY) / (4 * THICKNESS), rel=0.003)
    assert ringing.damping_ratio == pytest.approx(damping, abs=0.002)


def test_the_default_step_adds_little_damping():
    ringing = ring_slab(slab(THICKNESS, 12), Material(damping_ratio=0), SimulationSettings().steps_per_second)[2]
    assert 0 < ringing.damping_ratio < 0.003


def test_the_frequency_error_is_second_order_in_space():
    exact = Material().shear_frequency(THICKNESS)
    errors = [exact - ring_slab(slab(THICKNESS, layers), Material(), 2400)[2].frequency for layers in (1, 2, 4)]
    np.testing.assert_allclose(-np.diff(np.log2(errors)), 2, atol=0.1)


def test_the_trajectory_error_is_second_order_in_time():
    # Large strain, rotation and the change of gravity all take part.
    motion = rigid_motion(
        0.3, lambda t: (0.01 * np.sin(10 * t) ** 4, 0, 0), lambda t: (0, 0, 0.6 * np.sin(10 * t) ** 4)
    )
    *paths, converged = (
        simulate_skin(cube(0.04, 2), ANISOTROPIC, motion, SimulationSettings(60, steps, tolerance=1e-4))[1]
        for steps in (240, 480, 960, 7680)
    )
    errors = [np.linalg.norm(path - converged) for path in paths]
    assert np.abs(converged).max() > 0.005
    np.testing.assert_allclose(-np.diff(np.log2(errors)), 2, atol=0.2)


@pytest.mark.parametrize("direction", AXES)
@pytest.mark.parametrize("stress", [-400.0, 3000.0])
def test_the_uniaxial_cube_matches_its_closed_form(direction, stress):
    mu, lam, alpha, tau_normal, tau_tangent, _ = ANISOTROPIC.constants()
    tau, axis = np.array([tau_tangent, tau_normal, tau_tangent]), AXES[direction]

    def misfit(stretches):
        E, J = (stretches**2 - 1) / 2, stretches.prod()
        principal = 2 * mu * np.exp(alpha * tau @ E**2) * tau * E * stretches + lam * (J - 1) * J / stretches
        return principal - stress * np.eye(3)[axis]

    expected = fsolve(misfit, np.ones(3))
    np.testing.assert_allclose(pull_cube(ANISOTROPIC, direction, stress), expected, atol=1e-4)
    assert uniaxial_stress(ANISOTROPIC, direction, [expected[axis]]) == pytest.approx(stress, rel=1e-5)


def test_realised_moduli_are_what_a_gentle_pull_finds():
    found = [1.0 / (pull_cube(ANISOTROPIC, direction, 1.0)[axis] - 1) for direction, axis in AXES.items()]
    np.testing.assert_allclose(found, ANISOTROPIC.realised_moduli(), rtol=2e-3)
    assert 1 < found[1] / found[0] < 5000 / 3000
