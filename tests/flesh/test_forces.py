from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from skfem import Basis, ElementTetP1, ElementVector, MeshTet
from skfem.models.elasticity import lame_parameters, linear_elasticity

from fleshfit.flesh.elements import Elements, lumped
from fleshfit.flesh.loads import Sphere
from fleshfit.flesh.material import Material
from fleshfit.flesh.preconditioner import Preconditioner
from fleshfit.flesh.reference_solver import ReferenceSolver
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate_skin
from fleshfit.flesh.specimens import block, cube, jolt
from fleshfit.flesh.stiffness import BlockPattern, stiffness_blocks


@pytest.fixture(scope="module")
def crooked():
    """An uneven mesh, with its own normal and material in every element, and a large displacement."""
    rng, layer = np.random.default_rng(0), cube(0.06, 3)
    normals = rng.normal(size=layer.normals.shape)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    layer = replace(layer, nodes=layer.nodes + rng.uniform(-0.003, 0.003, layer.nodes.shape), normals=normals)
    material = Material(*rng.uniform([2e3, 2e3, 0.2, 0.5, 0.5], [6e3, 6e3, 0.47, 5, 2], (len(normals), 5)).T)
    return layer, material, rng.normal(scale=0.002, size=(layer.free_count, 3))


def test_fast_forces_equal_scikit_fems(crooked):
    layer, material, u = crooked
    energy, gradient = Elements(layer, material).energy_and_gradient(u)
    expected_energy, expected = ReferenceSolver(layer, material).energy_and_gradient(u)
    assert energy == pytest.approx(expected_energy, rel=1e-5)
    np.testing.assert_allclose(gradient, expected, atol=1e-5 * np.abs(expected).max())


def test_fast_forces_equal_finite_differences_of_the_energy(crooked):
    layer, material, u = crooked
    elements = Elements(layer, material)
    gradient = elements.energy_and_gradient(u)[1]
    steps = 2e-5 * np.eye(u.size).reshape(-1, *u.shape)
    slopes = [elements.energy_and_gradient(u + step)[0] - elements.energy_and_gradient(u - step)[0] for step in steps]
    np.testing.assert_allclose(np.array(slopes) / 4e-5, gradient.ravel(), atol=1e-3 * np.abs(gradient).max())


def test_float32_keeps_a_nanometres_strain(crooked):
    layer, material, u = crooked
    expected = ReferenceSolver(layer, material).energy_and_gradient(1e-6 * u)[0]
    assert Elements(layer, material).energy_and_gradient(1e-6 * u)[0] == pytest.approx(expected, rel=1e-5, abs=0)


def test_the_reference_tangent_is_the_derivative_of_its_forces(crooked):
    layer, material, u = crooked
    solver, direction = ReferenceSolver(layer, material), np.random.default_rng(1).normal(size=u.shape)
    above, below = (solver.energy_and_gradient(u + step * direction)[1] for step in (1e-8, -1e-8))
    np.testing.assert_allclose(solver.stiffness(u) @ direction.ravel(), (above - below).ravel() / 2e-8, rtol=1e-5)


def test_masses_are_scikit_fems(crooked):
    layer, material, _ = crooked
    np.testing.assert_allclose(lumped(layer, 950.0), 950 * ReferenceSolver(layer, material).nodal_volumes())


def test_stiffness_at_rest_is_scikit_fems_linear_elasticity(crooked):
    layer, material = crooked[0], Material(3000.0, 3000.0, 0.4)
    basis = Basis(MeshTet(layer.nodes.T.copy(), layer.tets.T.copy()), ElementVector(ElementTetP1()))
    elements = Elements(layer, material)
    dofs = basis.nodal_dofs[:, elements.order].T.ravel()
    expected = linear_elasticity(*lame_parameters(3000, 0.4)).assemble(basis).toarray()[dofs][:, dofs]
    np.testing.assert_allclose(_matrix(elements)[2], expected, atol=1e-5 * expected.max())


def test_the_factor_is_exact_where_no_fill_is_dropped():
    elements = Elements(block(0.02, 0.02, 1, 1), Material())
    pattern, blocks, matrix = _matrix(elements)
    x = np.random.default_rng(2).normal(size=len(matrix))
    solved = np.float32(np.pad(matrix @ x, (0, 12)))
    Preconditioner(pattern, blocks).solve(solved)
    np.testing.assert_allclose(solved[: len(x)], x, atol=1e-4)


def test_both_solvers_give_one_trajectory():
    layer, material, motion = cube(0.05, 2), Material(3000.0, 5000.0), jolt(0.1, (0.01, 0.003, 0), 0.08)
    ball = Sphere(path=(0.005, 0.085, 0), radius=0.04)
    (result, fast), (_, reference) = (
        simulate_skin(layer, material, motion, SimulationSettings(tolerance=1e-4, solver=solver), [ball])
        for solver in ("fast", "reference")
    )
    assert result.peak_displacement > 0.005 and result.effort.pressed_max > 0
    np.testing.assert_allclose(fast, reference, atol=1e-3 * result.peak_displacement)


def _matrix(elements):
    pattern = BlockPattern(elements)
    blocks = stiffness_blocks(elements, pattern, elements.pack(np.zeros((elements.count, 3))))
    lower = np.tril(sparse.bsr_array((blocks, pattern.columns.astype(int), pattern.starts.astype(int))).toarray())
    return pattern, blocks, (lower + np.tril(lower, -1).T).astype(float)
