"""Pictures of the flesh layer: cut open, in section, and the fields on its skin."""

from collections.abc import Mapping

import igl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from fleshfit.body.model import ShapedBody
from fleshfit.core.surface import vertex_normals
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.tissue.control_points import POINT_NAMES, control_vertices
from fleshfit.view.render import CLAY, SLATE, Camera, draw_mesh

FLESH = (0.85, 0.36, 0.30)
_EDGES = np.array([[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]])
_FACING = -0.1  # a point is drawn while its normal turns no further from the viewer than this


def cut_open(layer: Layer, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The surface of the `kept` elements as vertices, faces and colours: skin, inner surface and cut flesh."""
    triangles = igl.boundary_facets(layer.tets[kept])[0]
    colours = np.tile(FLESH, (len(triangles), 1))
    colours[np.isin(triangles, layer.skin_nodes).all(axis=1)] = CLAY
    colours[(triangles >= layer.free_count).all(axis=1)] = SLATE
    return layer.nodes[triangles.ravel()], np.arange(triangles.size).reshape(-1, 3), colours.repeat(3, axis=0)


def draw_cut_open(ax: Axes, layer: Layer, kept: np.ndarray, camera: Camera, title: str | None = None) -> None:
    vertices, faces, colours = cut_open(layer, kept)
    draw_mesh(ax, vertices, faces, camera=camera, colour=colours, title=title)


def section(layer: Layer, axis: int, level: float) -> tuple[np.ndarray, np.ndarray]:
    """The elements cut by a plane across `axis`, and their polygons (elements, 4, 3). Triangles repeat a corner."""
    above = layer.nodes[layer.tets, axis] > level
    cut = np.flatnonzero(above.any(axis=1) & ~above.all(axis=1))
    crossing = above[cut][:, _EDGES[:, 0]] != above[cut][:, _EDGES[:, 1]]
    # Of four crossing edges in lexical order, the first and last share no node: they are opposite corners.
    edges = np.argsort(~crossing, axis=1, kind="stable")[:, [0, 1, 3, 2]]
    edges[:, 2] = np.where(crossing.sum(axis=1) == 4, edges[:, 2], edges[:, 3])
    start, end = (layer.nodes[layer.tets[cut[:, None], _EDGES[edges, side]]] for side in (0, 1))
    share = (level - start[..., axis]) / (end - start)[..., axis]
    return cut, start + share[..., None] * (end - start)


def draw_section(
    ax: Axes, layer: Layer, axis: int, level: float, values: np.ndarray | None = None, title: str = ""
) -> ScalarMappable:
    """The elements on a plane, in centimetres, coloured by `values` (tets,) if given."""
    cut, polygons = section(layer, axis, level)
    shown = [[2, 1], [0, 2], [0, 1]][axis]
    cells = PolyCollection(list(100 * polygons[..., shown]), edgecolors="0.2", linewidths=0.25, cmap="turbo")
    if values is None:
        cells.set_facecolor((*FLESH, 0.55))
    else:
        cells.set_array(values[cut])
    ax.add_collection(cells)
    ax.autoscale()
    ax.set(aspect=1, xlabel=f"{'xyz'[shown[0]]} (cm)", ylabel=f"{'xyz'[shown[1]]} (cm)")
    ax.set_title(title, fontsize=10)
    return cells


def control_point_figure(body: ShapedBody) -> Figure:
    """Both sides' points from the front and the back, named on one side."""
    figure, axes = plt.subplots(1, 2, figsize=(12, 6.6), layout="constrained")
    vertices, faces = control_vertices(body.model), body.model.faces
    normals = vertex_normals(body.vertices, faces)[vertices]
    for ax, azimuth, shown in zip(axes, (10, 170), (normals[0, :, 2] > 0, normals[0, :, 2] <= 0), strict=True):
        camera = Camera.framing(body.vertices, azimuth)
        draw_mesh(ax, body.vertices, faces, camera=camera)
        pixels = camera.project(body.vertices[vertices.ravel()])[:, :2].reshape(2, -1, 2)
        ax.plot(*pixels[1, shown & (normals[1] @ camera.rotation[2] > _FACING)].T, ".", color="0.35")
        ax.plot(*pixels[0, shown].T, ".", color="crimson")
        on_arm = np.abs(body.vertices[vertices[0], 0]) > 0.25
        side = 1 if azimuth < 90 else -1
        listed = [point for point in np.argsort(pixels[0, :, 1]) if shown[point] and not on_arm[point]]
        places: dict[np.intp, tuple[float, float]] = {
            point: (camera.width * (0.5 + 0.25 * side), y)
            for point, y in zip(listed, np.linspace(0.27, 0.97, len(listed)) * camera.height, strict=True)
        }
        for rank, point in enumerate(np.flatnonzero(shown & on_arm)):
            places[point] = (pixels[0, point, 0], camera.height * (0.03 + 0.03 * rank))
        for point, place in places.items():
            line = {"arrowstyle": "-", "lw": 0.4, "color": "0.4"}
            ax.annotate(
                POINT_NAMES[point], pixels[0, point], place, arrowprops=line, size=8, ha="left" if side > 0 else "right"
            )
    return figure


def field_figure(body: ShapedBody, fields: Mapping[str, np.ndarray], soft: np.ndarray) -> Figure:
    """Each field from the front and the back, with its own colour scale. Skin that is not `soft` is grey."""
    figure, axes = plt.subplots(2, len(fields), figsize=(2.5 * len(fields), 5.6), layout="constrained", squeeze=False)
    for column, (label, values) in zip(axes.T, fields.items(), strict=True):
        low, high = values[soft].min(), values[soft].max()
        margin = max(0.02 * abs(high) - (high - low) / 2, 0)  # so that a constant field shows no round-off
        scale = ScalarMappable(Normalize(low - margin, high + margin), "turbo")
        colours = np.where(soft[:, None], scale.to_rgba(values)[:, :3], 0.8)
        for ax, azimuth in zip(column, (20, 160), strict=True):
            camera = Camera.framing(body.vertices, azimuth, size=300)
            draw_mesh(ax, body.vertices, body.model.faces, camera=camera, colour=colours)
        figure.colorbar(scale, ax=list(column), location="bottom", shrink=0.85, label=label)
    return figure
