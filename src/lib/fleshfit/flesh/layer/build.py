"""Building the layer: a scaffold once for each body, then a layer in a millisecond for each thickness."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from fleshfit.body.model import ShapedBody
from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.layer.columns import body_columns
from fleshfit.flesh.layer.connectivity import connect_columns
from fleshfit.flesh.layer.extension import Extension
from fleshfit.flesh.layer.linear import unit
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.layer.patch import nearest_bone, soft_patch
from fleshfit.flesh.layer.tetgen_fill import tetgen_fill

MESHERS = ("columns", "tetgen")
MIN_THICKNESS = 0.001
_NOMINAL_THICKNESS = 0.03  # fields are extended through a layer this thick, so a change of thickness redoes nothing
_DEEP_RADIUS = 0.08  # on the template: the trunk and upper thighs
_GRADING = 0.6  # strain is greatest on the inner surface, so segments shorten toward it


@dataclass(frozen=True)
class LayerSettings:
    mesher: str = "columns"  # or "tetgen", which meshes the same surfaces anew for each shape and thickness
    refinement: int = 0  # each step halves every edge, for 8 times the elements
    segments: int = 1  # elements through the thickness
    deep_segments: int = 2  # the same where the bone is far below
    radius_share: float = 0.7  # the cap on thickness, as a share of the distance to the bone
    min_edge_share: float = 0.06  # skin edges shorter than this share of it get no column; at 0 every vertex has one

    def __post_init__(self) -> None:
        if self.mesher not in MESHERS:
            raise FleshfitError(f"unknown mesher '{self.mesher}'; the choices are {', '.join(MESHERS)}")
        for name, low, high in (("refinement", 0, 2), ("segments", 1, 4), ("deep_segments", 1, 4)):
            if not isinstance(getattr(self, name), int) or not low <= getattr(self, name) <= high:
                raise FleshfitError(f"{name} must be a whole number from {low} to {high}")
        for name, least, most in (("radius_share", 0.1, 0.8), ("min_edge_share", 0.0, 0.3)):
            if not isinstance(getattr(self, name), int | float) or not least <= getattr(self, name) <= most:
                raise FleshfitError(f"{name} must be a number from {least:g} to {most:g}")


class Scaffold:
    """All of a body's layer that does not depend on thickness, with which nodes slide linearly down to the cap."""

    def __init__(self, body: ShapedBody, settings: LayerSettings | None = None) -> None:
        if not np.isfinite(body.vertices).all():
            raise FleshfitError("this body has vertices that are not finite")
        self.body = body
        self.settings = settings = settings or LayerSettings()
        self.patch = soft_patch(body.model, settings.min_edge_share)
        columns = body_columns(body, self.patch, settings.radius_share)
        for _ in range(settings.refinement):
            columns = columns.subdivided()
        self.columns, self._column_caps = columns, columns.caps * columns.slopes
        # Choices made on the template are the same for every body.
        template = body.model.shaped()
        places = columns.from_skin @ template.vertices
        deep = nearest_bone(places, template.joints)[1] > _DEEP_RADIUS
        levels = np.where(deep, settings.deep_segments, settings.segments) << settings.refinement
        self.grid = connect_columns(columns.open_faces(), levels, columns.rigid, _mirrored_shuffle(places))

    def layer(self, thickness: float | np.ndarray) -> Layer:
        """For one thickness in metres, or one at each skin vertex."""
        asked = _checked(thickness, self.body.model.vertex_count)
        depths = np.minimum(self.columns.from_skin @ asked, self._column_caps)
        nodes = self._nodes(depths)
        if self.settings.mesher == "tetgen":
            layer = self._assembled(*tetgen_fill(nodes, self.grid.tets, self.grid.free_count))
        else:
            layer = replace(self._nominal, nodes=nodes)
        return replace(layer, thickness=self._on_skin(depths), asked_thickness=asked)

    @cached_property
    def caps(self) -> np.ndarray:
        """The greatest thickness at each skin vertex."""
        return self._on_skin(self._column_caps)

    @cached_property
    def _nominal(self) -> Layer:
        nodes = self._nodes(np.minimum(self._column_caps, _NOMINAL_THICKNESS))
        return self._assembled(nodes, self.grid.tets, self.grid.free_count, np.arange(len(nodes)))

    def _nodes(self, depths: np.ndarray) -> np.ndarray:
        column, share = self.grid.column, self.grid.depth
        graded = share + _GRADING * share * (1 - share)
        return (
            self.columns.points[column]
            + (graded * (depths / self.columns.slopes)[column])[:, None] * self.columns.directions[column]
        )

    def _assembled(self, nodes: np.ndarray, tets: np.ndarray, free_count: int, numbers: np.ndarray) -> Layer:
        """A layer on these elements, where `numbers` gives the node that each of the grid's nodes has become."""
        on_top = (self.grid.depth == 0) & (numbers >= 0)
        tops, top_columns = numbers[on_top], self.grid.column[on_top]
        extend = Extension(nodes, tets, tops, self.columns.from_skin[top_columns])
        shares = self.patch.to_skin @ self._column_nodes(tops, top_columns, len(nodes))
        return Layer(
            body=self.body,
            nodes=nodes,
            tets=tets,
            free_count=free_count,
            skin_nodes=_largest_in_rows(shares),
            normals=unit(extend(self._on_skin(self.columns.normals))[tets].sum(axis=1)),
            skin_weights=extend.weights(self.body.model.skin_weights),
            extend=extend,
            thickness=self.caps,
            asked_thickness=self.caps,
            skin_shares=shares[:, :free_count],
        )

    def _column_nodes(self, tops: np.ndarray, top_columns: np.ndarray, node_count: int) -> sparse.csr_array:
        """Picks the top node of each column of the patch. One whose prisms were all left out follows the nearest."""
        points, count = self.columns.points, len(self.patch.vertices)
        nodes = np.full(len(points), -1)
        nodes[top_columns] = tops
        for column in np.flatnonzero((nodes[:count] < 0) & ~self.patch.rigid):
            nodes[column] = tops[np.linalg.norm(points[top_columns] - points[column], axis=1).argmin()]
        found = np.flatnonzero(nodes[:count] >= 0)
        return sparse.csr_array((np.ones(len(found)), (found, nodes[found])), (count, node_count))

    def _on_skin(self, values: np.ndarray) -> np.ndarray:
        return self.patch.to_skin @ values[: len(self.patch.vertices)]


def build_layer(body: ShapedBody, thickness: float | np.ndarray, settings: LayerSettings | None = None) -> Layer:
    """The layer under a T-posed body, for one thickness in metres or one at each skin vertex."""
    return Scaffold(body, settings).layer(thickness)


def _checked(thickness: float | np.ndarray, vertex_count: int) -> np.ndarray:
    values = np.asarray(thickness, float)
    if values.shape not in ((), (vertex_count,)):
        raise FleshfitError(f"thickness must be one value or {vertex_count}, one at each vertex, not {values.shape}")
    if not ((values >= MIN_THICKNESS) & (values <= 1)).all():
        raise FleshfitError(f"thickness is in metres, and must lie between {MIN_THICKNESS} and 1")
    return np.full(vertex_count, values)


def _mirrored_shuffle(places: np.ndarray) -> np.ndarray:
    """An order with no trend, the same on both sides. With a trend, all diagonals lean one way and bias the shear."""
    return (np.round(np.abs(places) * 2000) * np.sqrt([2, 3, 5])).sum(axis=1) % 1


def _largest_in_rows(shares: sparse.csr_array) -> np.ndarray:
    """The column of each row's largest entry, or -1 for an empty row."""
    entries = shares.tocoo()
    order = np.argsort(entries.data, kind="stable")
    columns = np.full(shares.shape[0], -1)
    columns[entries.row[order]] = entries.col[order]
    return columns
