"""What one time step, or one static equilibrium, asks of a solver: the displacement u that minimises

    Φ(u) = W(u) + Σᵢ (½ δᵢᵀ Qᵢ δᵢ + rᵢ·δᵢ) + Σ_contacts ½ k max(0, gap − n·u)²,    δ = u − guess

W is the elastic energy. Inertia, damping and weight are all in Q and r, which couple no two nodes.
"""

from typing import NamedTuple, Protocol

import numpy as np

from fleshfit.flesh.material import Material


class Contacts(NamedTuple):
    """Half-spaces n·u ≥ gap, in unposed space, each held by a spring. A node may have several."""

    nodes: np.ndarray = np.zeros(0, np.intp)  # (contacts,)
    normals: np.ndarray = np.zeros((0, 3))
    gaps: np.ndarray = np.zeros(0)
    stiffness: np.ndarray = np.zeros(0)

    def depths(self, displacement: np.ndarray) -> np.ndarray:
        return np.maximum(self.gaps - np.einsum("ij,ij->i", self.normals, displacement[self.nodes]), 0)

    def hessians(self, displacement: np.ndarray) -> np.ndarray:
        """(contacts, 3, 3)."""
        touching = self.stiffness * (self.depths(displacement) > 0)
        return np.einsum("i,ij,ik->ijk", touching, self.normals, self.normals)


class Balance(NamedTuple):
    guess: np.ndarray  # (free nodes, 3)
    springs: np.ndarray  # Q, (free nodes, 3, 3)
    residual: np.ndarray  # r, (free nodes, 3)
    rate: float  # κ of the time step, or 0: while it stays the same, Q changes little
    tolerance: float  # on ∇Φᵀ (∇²Φ)⁻¹ ∇Φ, in joules
    contacts: Contacts = Contacts()


class Solution(NamedTuple):
    displacement: np.ndarray | None  # None if the solver gave up
    inverted: int
    iterations: int


class Solver(Protocol):
    def set_material(self, material: Material) -> None: ...

    def solve(self, balance: Balance, max_iterations: int) -> Solution: ...
