"""One instant of a simulation. Only the displacement is stored; the rest is worked out when asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fleshfit.body.model import PosedSkeleton
from fleshfit.flesh import fung
from fleshfit.flesh.elements import displacement_gradients, on_all_nodes
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.motion.motion import Motion


@dataclass(frozen=True, eq=False)
class Frame:
    index: int
    time: float
    displacement: np.ndarray  # (free nodes, 3), unposed
    layer: Layer
    material: Material
    motion: Motion

    @cached_property
    def skeleton(self) -> PosedSkeleton:
        return self.motion.skeleton(self.layer.body, self.time)

    @cached_property
    def skin_displacement(self) -> np.ndarray:
        """(vertices, 3), unposed."""
        return self.layer.on_skin(self.displacement)

    @cached_property
    def skin_without_flesh(self) -> np.ndarray:
        """(vertices, 3) in the world: the body model's own skin."""
        return self.layer.body.skinned(self.skeleton).vertices

    @cached_property
    def skin(self) -> np.ndarray:
        """(vertices, 3) in the world."""
        body = self.layer.body
        return replace(body, vertices=body.vertices + self.skin_displacement).skinned(self.skeleton).vertices

    @cached_property
    def node_displacement(self) -> np.ndarray:
        """(nodes, 3), unposed, the bound nodes included."""
        return on_all_nodes(self.layer, self.displacement)

    @cached_property
    def nodes(self) -> np.ndarray:
        """(nodes, 3) in the world."""
        layer = self.layer
        corrections = np.tensordot(layer.pose_dirs, self.skeleton.pose_features.astype(layer.pose_dirs.dtype), 1)
        return self.skeleton.skin(layer.nodes + corrections + self.node_displacement, layer.skin_weights)

    @cached_property
    def stress(self) -> np.ndarray:
        """Cauchy stress in Pa, (tets, 3, 3), on the unposed axes."""
        H = displacement_gradients(self.layer, self.displacement)
        _, piola, J = fung.evaluate(H, self.layer.normals, self.material.constants())
        return piola @ (H + np.eye(3)).transpose(0, 2, 1) / J[:, None, None]
