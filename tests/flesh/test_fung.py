import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from fleshfit.flesh import fung
from fleshfit.flesh.material import MAX_ANISOTROPY, POISSON_LIMITS, SATURATION_LIMITS, YOUNG_LIMITS, Material

CONSTANTS = Material(3000.0, 5000.0, 0.4, 3.0, sliding=0.7).constants()
UP = np.array([0.0, 1.0, 0.0])


def test_energy_is_the_papers_in_the_skins_frame():
    rng = np.random.default_rng(0)
    mu, lam, alpha, normal, tangent, sliding = CONSTANTS
    tau = np.array([[normal, sliding, sliding], [sliding, tangent, tangent], [sliding, tangent, tangent]])
    for frame in Rotation.random(50, rng).as_matrix():  # its columns: the normal, then two tangents
        F = np.eye(3) + rng.uniform(-0.15, 0.15, (3, 3))
        E = frame.T @ (F.T @ F - np.eye(3)) @ frame / 2
        expected = mu * np.expm1(alpha * (tau * E**2).sum()) / alpha + lam / 2 * (np.linalg.det(F) - 1) ** 2
        assert fung.evaluate(F - np.eye(3), frame[:, 0], CONSTANTS)[0] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("size", [1e-3, 0.2, 1.0], ids=["small", "large", "inverted and past the cap"])
def test_stress_is_the_derivative_of_the_energy(size):
    H, direction = size * np.random.default_rng(1).normal(size=(2, 200, 3, 3))
    above, below = (fung.evaluate(H + step * direction, UP, CONSTANTS)[0] for step in (1e-6, -1e-6))
    stress = fung.evaluate(H, UP, CONSTANTS)[1]
    np.testing.assert_allclose((stress * direction).sum(axis=(1, 2)), (above - below) / 2e-6, rtol=1e-4)


def test_a_rotation_causes_no_stress():
    energy, stress, J = fung.evaluate(Rotation.random(20, 0).as_matrix() - np.eye(3), UP, CONSTANTS)
    np.testing.assert_allclose([energy, J - 1, np.abs(stress).max(axis=(1, 2))], 0, atol=1e-9)


@pytest.mark.parametrize("poisson", POISSON_LIMITS)
@pytest.mark.parametrize("saturation", SATURATION_LIMITS)
def test_soft_flesh_pushes_back_all_the_way_through_collapse(poisson, saturation):
    H = np.zeros((200, 3, 3))
    H[:, 1, 1] = np.linspace(-2, -0.01, 200)
    soft = Material(YOUNG_LIMITS[0], YOUNG_LIMITS[0], poisson, saturation)
    assert (fung.evaluate(H, UP, soft.constants())[1][:, 1, 1] < 0).all()


def test_a_wild_strain_does_not_overflow_float32():
    H = np.full((3, 3), 30, np.float32)
    constants = np.float32(Material(saturation=20).constants())
    energy, stress, _ = fung.evaluate(H, np.float32(UP), constants)
    assert stress.dtype == np.float32
    assert np.isfinite(energy) and np.isfinite(stress).all()


def test_isotropic_constants_are_lames():
    mu, lam, _, *taus = Material(2600.0, 2600.0, 0.3).constants()
    np.testing.assert_allclose([mu, lam, *taus], [1000, 1500, 1, 1, 1])
    np.testing.assert_allclose(Material(2600.0, 2600.0, 0.3).realised_moduli(), 2600)


def test_floor_and_clamps_hold_for_any_input():
    rng = np.random.default_rng(2)
    safe = Material(*10 ** rng.uniform(0, 8, (2, 500)), *rng.uniform(0, [[0.6], [50]], (2, 500))).clamped()
    for values, (low, high) in [
        (safe.young_normal, YOUNG_LIMITS),
        (safe.young_tangent, YOUNG_LIMITS),
        (safe.young_tangent / safe.young_normal, (1 / MAX_ANISOTROPY, MAX_ANISOTROPY)),
        (safe.poisson, POISSON_LIMITS),
        (safe.saturation, SATURATION_LIMITS),
    ]:
        np.testing.assert_allclose([values.min(), values.max()], [low, high])
