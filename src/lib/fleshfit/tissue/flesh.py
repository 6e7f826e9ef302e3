"""From values at the control points to a layer and the material of each of its elements."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.body.stored import Body
from fleshfit.flesh.layer.build import LayerSettings, Scaffold
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.tissue.control_points import skin_basis
from fleshfit.tissue.parameters import HIGH, LOW, THICKNESS, Tissue
from fleshfit.tissue.published import published_tissue


def skin_fields(model: BodyModel, tissue: Tissue) -> np.ndarray:
    return np.clip(np.exp(skin_basis(model) @ np.log(tissue.values)), LOW, HIGH)


@dataclass(frozen=True, eq=False)
class Flesh:
    scaffold: Scaffold
    tissue: Tissue

    @cached_property
    def skin_fields(self) -> np.ndarray:
        return skin_fields(self.scaffold.body.model, self.tissue)

    @cached_property
    def layer(self) -> Layer:
        return self.scaffold.layer(self.skin_fields[:, THICKNESS])

    @cached_property
    def material(self) -> Material:
        at_nodes = self.layer.extend(np.log(self.skin_fields[:, :THICKNESS]))
        return Material(*np.exp(at_nodes[self.layer.tets].mean(axis=1)).T).clamped()

    def with_tissue(self, tissue: Tissue) -> "Flesh":
        return Flesh(self.scaffold, tissue)

    def report(self) -> dict[str, Any]:
        return {}


def make_flesh(body: Body, tissue: Tissue | None = None, settings: LayerSettings | None = None) -> Flesh:
    return Flesh(Scaffold(body.shaped, settings), tissue or published_tissue(26, 0.5))
