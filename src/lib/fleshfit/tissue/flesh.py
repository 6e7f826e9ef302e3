"""From values at the control points to a layer and the material of each of its elements."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.body.stored import Body
from fleshfit.flesh.layer.build import LayerSettings, Scaffold
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.tissue.control_points import skin_basis
from fleshfit.tissue.default import Suggestion, TissueSettings, suggest_tissue
from fleshfit.tissue.parameters import HIGH, LOW, THICKNESS, Tissue


@dataclass(frozen=True, eq=False)
class Flesh:
    scaffold: Scaffold
    tissue: Tissue
    layer: Layer
    material: Material  # for each tetrahedron, after the floor and clamps
    suggestion: Suggestion | None = None  # where the tissue came from, unless it was given

    def with_tissue(self, tissue: Tissue) -> Flesh:
        """The same body with other tissue. The layer is the very same object unless the thickness differs."""
        if np.array_equal(tissue["thickness"], self.tissue["thickness"]):
            return Flesh(self.scaffold, tissue, self.layer, element_material(self.layer, tissue).clamped())
        return flesh_on(self.scaffold, tissue)

    def report(self) -> dict[str, Any]:
        return self.layer.report() | (self.suggestion.report() if self.suggestion else {"tissue_method": "given"})


def make_flesh(
    body: Body, tissue: Tissue | TissueSettings | None = None, settings: LayerSettings | None = None
) -> Flesh:
    """Flesh of the given tissue, or else of the tissue that the reference subjects suggest for this shape."""
    if isinstance(tissue, Tissue):
        return flesh_on(Scaffold(body.shaped, settings), tissue)
    suggestion = suggest_tissue(body, tissue)
    return flesh_on(Scaffold(body.shaped, settings), suggestion.tissue, suggestion)


def flesh_on(scaffold: Scaffold, tissue: Tissue, suggestion: Suggestion | None = None) -> Flesh:
    layer = scaffold.layer(skin_fields(scaffold.body.model, tissue)[:, THICKNESS])
    return Flesh(scaffold, tissue, layer, element_material(layer, tissue).clamped(), suggestion)


def skin_fields(model: BodyModel, tissue: Tissue) -> np.ndarray:
    """The parameters at each skin vertex, (vertices, parameters).

    Biharmonic functions overshoot, so it is the logarithms that are spread: those cannot make a value negative.
    """
    return np.clip(np.exp(skin_basis(model) @ np.log(tissue.values)), LOW, HIGH)


def element_material(layer: Layer, tissue: Tissue) -> Material:
    """The skin's fields carried through the layer, before the floor and clamps."""
    at_nodes = layer.extend(np.log(skin_fields(layer.body.model, tissue)[:, :THICKNESS]))
    return Material(*np.exp(at_nodes[layer.tets].mean(axis=1)).T)
