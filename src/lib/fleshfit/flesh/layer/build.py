"""Building the layer: a scaffold once for each body, then a layer in milliseconds for each thickness."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fleshfit.body.model import ShapedBody
from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.layer.columns import Columns, body_columns, unit
from fleshfit.flesh.layer.connectivity import Connectivity, connect_columns
from fleshfit.flesh.layer.extension import Extension
from fleshfit.flesh.layer.mesh import Layer

_NOMINAL_THICKNESS = 0.03


@dataclass(frozen=True)
class LayerSettings:
    refinement: int = 0
    segments: int = 1
    radius_share: float = 0.7


class Scaffold:
    """All of a body's layer that does not depend on the thickness."""

    def __init__(self, body: ShapedBody, settings: LayerSettings | None = None, levels=None, order=None) -> None:
        self.body = body
        self.settings = settings = settings or LayerSettings()
        columns = body_columns(body, settings.radius_share)
        for _ in range(settings.refinement):
            columns = columns.subdivided()
        self.columns = columns
        levels = np.full(len(columns.points), settings.segments << settings.refinement) if levels is None else levels(columns)
        order = _mirrored_shuffle(columns.from_skin @ body.model.template) if order is None else order(columns)
        self.grid = grid = connect_columns(columns.open_faces(), levels, columns.rigid, order)
        tops = np.flatnonzero(grid.depth == 0)
        nominal = self.nodes(np.minimum(columns.caps, _NOMINAL_THICKNESS))
        self.extend = Extension(nominal, grid.tets, tops, columns.from_skin[grid.column[tops]])
        self.skin_weights = self.extend.weights(body.model.skin_weights)
        self.normals = unit(columns.normals[grid.column[grid.tets[:, :3]]].sum(axis=1))
        self.skin_nodes = _skin_nodes(body, columns, grid)

    def nodes(self, depths: np.ndarray) -> np.ndarray:
        column = self.grid.column
        return self.columns.points[column] + (self.grid.depth * depths[column])[:, None] * self.columns.directions[column]

    def layer(self, thickness: float | np.ndarray) -> Layer:
        columns = self.columns
        asked = np.broadcast_to(np.asarray(thickness, float), len(self.skin_nodes))
        depths = np.minimum(columns.from_skin @ asked, columns.caps)
        built = np.zeros(len(asked))
        built[columns.vertices] = depths[: len(columns.vertices)]
        return Layer(
            self.body, self.nodes(depths), self.grid.tets, self.grid.free_count, self.skin_nodes, self.normals,
            self.skin_weights, self.extend, built, asked,
        )


def build_layer(body: ShapedBody, thickness: float | np.ndarray, settings: LayerSettings | None = None) -> Layer:
    """The layer under a T-posed body, for one thickness in metres or one at each vertex."""
    return Scaffold(body, settings).layer(thickness)


def _mirrored_shuffle(template: np.ndarray) -> np.ndarray:
    """An order with no trend, the same on both sides. With a trend, all diagonals lean one way and bias the shear."""
    return np.round(np.abs(template) * 2000) @ [0.7548776662, 0.5698402910, 0.4142135624] % 1


def _skin_nodes(body: ShapedBody, columns: Columns, grid: Connectivity) -> np.ndarray:
    """The node at each vertex. A vertex whose prisms were all left out follows the nearest one."""
    tops = np.flatnonzero((grid.depth == 0) & (grid.column < len(columns.vertices)))
    nodes = np.full(body.model.vertex_count, -1)
    nodes[columns.vertices[grid.column[tops]]] = tops
    soft = columns.vertices[~columns.rigid[: len(columns.vertices)]]
    for vertex in soft[nodes[soft] < 0]:
        nodes[vertex] = tops[np.linalg.norm(columns.points[grid.column[tops]] - body.vertices[vertex], axis=1).argmin()]
    return nodes
