"""The reference: scikit-fem's assembly and Newton's method with the exact tangent, in float64. Slow and plain."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from skfem import Basis, BilinearForm, ElementTetP1, LinearForm, MeshTet
from skfem.helpers import dot, grad, mul
from skfem.models.poisson import mass

from fleshfit.flesh import fung
from fleshfit.flesh.balance import Balance, Solution
from fleshfit.flesh.elements import on_all_nodes
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material

_IMAGINARY_STEP = 1e-30
# One component of the test function, and one of the trial function, at a time.
_virtual_work = LinearForm(lambda v, w: dot(w.stress, grad(v)))
_tangent_work = BilinearForm(lambda u, v, w: dot(mul(w.tangent, grad(u)), grad(v)))


class ReferenceSolver:
    """Its matrices are over the free nodes, with x, y and z of a node side by side."""

    def __init__(self, layer: Layer, material: Material) -> None:
        self._layer = layer
        self._mesh = MeshTet(np.ascontiguousarray(layer.nodes.T), np.ascontiguousarray(layer.tets.T))
        centroid = np.full((3, 1), 1 / 4), np.array([1 / 6])  # exact: strain is constant in an element
        self._basis = Basis(self._mesh, ElementTetP1(), quadrature=centroid)
        self._free = slice(layer.free_count)
        self.set_material(material)

    def set_material(self, material: Material) -> None:
        self._constants = material.constants()

    def nodal_volumes(self) -> np.ndarray:
        """The row sums of the mass matrix at unit density."""
        return np.asarray(mass.assemble(Basis(self._mesh, ElementTetP1())).sum(axis=1)).ravel()[self._free]

    def energy_and_gradient(self, displacement: np.ndarray) -> tuple[float, np.ndarray]:
        energy, stress, _ = self._material(self._gradients(displacement))
        parts = [_virtual_work.assemble(self._basis, stress=stress[:, axis].T[..., None]) for axis in range(3)]
        return float(energy @ self._basis.dx[:, 0]), np.stack(parts, axis=1)[self._free]

    def stiffness(self, displacement: np.ndarray) -> sparse.csc_array:
        """∇²W. The complex step differentiates the stress exactly, so that no second formula is needed."""
        H, units = self._gradients(displacement), np.eye(9).reshape(3, 3, 3, 3)
        matrix = sparse.csc_array((displacement.size, displacement.size))
        for k in range(3):
            slopes = [self._material(H + 1j * _IMAGINARY_STEP * unit)[1].imag / _IMAGINARY_STEP for unit in units[k]]
            for i, tangent in enumerate(np.ascontiguousarray(np.transpose(slopes, (2, 3, 0, 1)))):
                block = _tangent_work.assemble(self._basis, tangent=tangent[..., None])[self._free, self._free]
                matrix += sparse.kron(block, sparse.coo_array(units[i, k]), "csc")
        return matrix

    def solve(self, balance: Balance, max_iterations: int) -> Solution:
        u, factor = balance.guess, None
        energy, gradient = self._objective(balance, u)
        for iteration in range(max_iterations):
            # The last factor is good enough to tell that no further step is needed.
            if factor is not None and 0 <= gradient @ factor.solve(gradient) <= balance.tolerance:
                return Solution(u, int((self._material(self._gradients(u))[2] <= 0).sum()), iteration)
            for state in (u, 0 * u):  # where buckling makes Newton's step go uphill, the rest stiffness does not
                hessian = sparse.csc_array(self.stiffness(state) + _nodal_hessian(balance, u))
                factor = splu(hessian, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
                step = -factor.solve(gradient)
                if gradient @ step <= 0:
                    break
            for length in 0.5 ** np.arange(30):
                trial = u + length * step.reshape(-1, 3)
                trial_energy, trial_gradient = self._objective(balance, trial)
                if trial_energy <= energy + 1e-4 * length * (gradient @ step) + 1e-12 * abs(energy):
                    u, energy, gradient = trial, trial_energy, trial_gradient
                    break
            else:
                return Solution(None, 0, iteration + 1)
        return Solution(None, 0, max_iterations)

    def _objective(self, balance: Balance, u: np.ndarray) -> tuple[float, np.ndarray]:
        energy, gradient = self.energy_and_gradient(u)
        change, contacts = u - balance.guess, balance.contacts
        pull, depths = np.einsum("nij,nj->ni", balance.springs, change), contacts.depths(u)
        np.add.at(gradient, contacts.nodes, -(contacts.stiffness * depths)[:, None] * contacts.normals)
        energy += np.vdot(pull / 2 + balance.residual, change) + contacts.stiffness @ depths**2 / 2
        return energy, (gradient + pull + balance.residual).ravel()

    def _gradients(self, displacement: np.ndarray) -> np.ndarray:
        rows = [self._basis.interpolate(part).grad[..., 0].T for part in on_all_nodes(self._layer, displacement).T]
        return np.stack(rows, axis=1)

    def _material(self, H: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return fung.evaluate(H, self._layer.normals, self._constants)


def _nodal_hessian(balance: Balance, u: np.ndarray) -> sparse.bsr_array:
    blocks = balance.springs.copy()
    np.add.at(blocks, balance.contacts.nodes, balance.contacts.hessians(u))
    return sparse.bsr_array((blocks, np.arange(len(u)), np.arange(len(u) + 1)))
