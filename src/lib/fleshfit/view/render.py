"""Shaded pictures of meshes and point clouds, as arrays or on Matplotlib axes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fleshfit.core.rotations import rotation_matrices
from fleshfit.core.surface import vertex_normals
from fleshfit.view.raster import rasterise

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable

Colour = tuple[float, float, float]
CLAY: Colour = (0.86, 0.76, 0.68)
SLATE: Colour = (0.62, 0.70, 0.80)
_LIGHT = np.array([0.3, 0.45, 0.84])
_SUPERSAMPLING = 2


@dataclass(frozen=True, eq=False)
class Camera:
    """An orthographic view. Pictures that share a camera share a scale."""

    rotation: np.ndarray  # (3, 3), world to (right, up, toward the viewer)
    corner: np.ndarray  # (2,), the picture's top left in those axes, in metres
    pixels_per_metre: float
    height: int
    width: int

    @classmethod
    def framing(cls, points: np.ndarray, azimuth: float = 0, elevation: float = 0, size: int = 560) -> Camera:
        """See all `points` (..., 3). Azimuth 0° is the front, 90° the body's left; `size` is the longer side."""
        pitch, yaw = rotation_matrices(np.radians([[elevation, 0, 0], [0, -azimuth, 0]]))
        rotation = pitch @ yaw
        seen = (np.reshape(points, (-1, 3)) @ rotation.T)[:, :2]
        margin = 0.02 * np.ptp(seen, axis=0).max()
        low, high = seen.min(0) - margin, seen.max(0) + margin
        scale = size / (high - low).max()
        width, height = np.ceil((high - low) * scale - 1e-6).astype(int)
        return cls(rotation, np.array([low[0], high[1]]), float(scale), int(height), int(width))

    def project(self, points: np.ndarray) -> np.ndarray:
        """(column, row, nearness) in pixels: the first two overlay a drawn picture."""
        seen = np.asarray(points, float) @ self.rotation.T - [*self.corner, 0]
        return seen * [1, -1, 1] * self.pixels_per_metre


def render_mesh(
    vertices: np.ndarray, faces: np.ndarray, camera: Camera, colours: np.ndarray | Colour = CLAY, flat: bool = False
) -> np.ndarray:
    """An RGB uint8 picture on white. `colours` is one colour or one a vertex; `flat` shows the facets."""
    colours = np.broadcast_to(np.asarray(colours)[..., :3], vertices.shape)
    if flat:
        vertices, colours = vertices[faces.ravel()], colours[faces.ravel()]
        faces = np.arange(len(vertices)).reshape(-1, 3)
    shaded = colours * _brightness(vertex_normals(vertices, faces), camera)[:, None]
    return _picture(camera.project(vertices), faces, shaded, camera)


def render_points(
    points: np.ndarray, camera: Camera, colours: np.ndarray | Colour = SLATE, radius: float = 0.004
) -> np.ndarray:
    """Points as small splats `radius` metres wide, darker with distance."""
    projected = camera.project(points)
    far, near = np.percentile(projected[:, 2], [2, 98])
    brightness = 0.35 + 0.7 * np.clip((projected[:, 2] - far) / max(near - far, 1e-9), 0, 1)
    triangle = np.array([[0, -1.4, 0], [1.2, 0.7, 0], [-1.2, 0.7, 0]]) * max(radius * camera.pixels_per_metre, 0.5)
    corners = (projected[:, None] + triangle).reshape(-1, 3)
    shaded = np.repeat(np.asarray(colours)[..., :3] * brightness[:, None], 3, axis=0)
    return _picture(corners, np.arange(len(corners)).reshape(-1, 3), shaded, camera)


def draw_mesh(
    ax: Axes,
    vertices: np.ndarray,
    faces: np.ndarray,
    values: np.ndarray | None = None,
    *,
    camera: Camera | None = None,
    limits: tuple[float, float] | None = None,
    cmap: str = "turbo",
    colour: np.ndarray | Colour = CLAY,
    flat: bool = False,
    title: str | None = None,
) -> ScalarMappable:
    """Draw a mesh, coloured by per-vertex `values` if given. Pass the result to `figure.colorbar`."""
    scale = _colour_scale(values, limits, cmap)
    colours = colour if values is None else scale.to_rgba(values)
    show_picture(ax, render_mesh(vertices, faces, camera or Camera.framing(vertices), colours, flat), title)
    return scale


def draw_points(
    ax: Axes,
    points: np.ndarray,
    values: np.ndarray | None = None,
    *,
    camera: Camera | None = None,
    limits: tuple[float, float] | None = None,
    cmap: str = "turbo",
    colour: np.ndarray | Colour = SLATE,
    radius: float = 0.004,
    title: str | None = None,
) -> ScalarMappable:
    """Draw a point cloud, as `draw_mesh` draws a mesh."""
    scale = _colour_scale(values, limits, cmap)
    colours = colour if values is None else scale.to_rgba(values)
    show_picture(ax, render_points(points, camera or Camera.framing(points), colours, radius), title)
    return scale


def show_picture(ax: Axes, picture: np.ndarray, title: str | None = None) -> None:
    ax.imshow(picture)
    ax.set_axis_off()
    if title is not None:
        ax.set_title(title, fontsize=10, parse_math=False)


def _colour_scale(values: np.ndarray | None, limits: tuple[float, float] | None, cmap: str) -> ScalarMappable:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    if limits is None:
        limits = (0, 1) if values is None else (np.nanmin(values), np.nanmax(values))
    return ScalarMappable(Normalize(*limits), cmap)


def _brightness(normals: np.ndarray, camera: Camera) -> np.ndarray:
    seen = normals @ camera.rotation.T
    # Scans wind their faces either way, so both sides are lit.
    facing = np.where(seen[:, 2] < -0.2, -1, 1)
    return 0.35 + 0.7 * np.clip(facing * (seen @ _LIGHT), 0, 1)


def _picture(projected: np.ndarray, faces: np.ndarray, colours: np.ndarray, camera: Camera) -> np.ndarray:
    n = _SUPERSAMPLING
    # The buffer starts black, so it holds ink: one minus the colour.
    ink = np.ascontiguousarray(1 - np.clip(colours, 0, 1), np.float32)
    fine = np.ascontiguousarray(projected * n + (n - 1) / 2)
    image, _ = rasterise(fine, np.array(faces, np.int64, order="C"), ink, camera.height * n, camera.width * n)
    total = sum(image[row::n, column::n] for row in range(n) for column in range(n))
    return np.asarray(255.5 - total * np.float32(255 / n**2), np.uint8)
