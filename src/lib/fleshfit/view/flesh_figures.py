"""Pictures of flesh in motion: the motion-variance colormap, and frames with and without flesh."""

from collections.abc import Mapping, Sequence
from io import BytesIO

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from fleshfit.body.model import ShapedBody
from fleshfit.flesh.frames import Frame
from fleshfit.view.render import Camera, draw_mesh, render_mesh

VARIANCE_LABEL = "motion variance (RMS, mm)"
_VIEWS = {"front": 0, "left": 90, "back": 180}


def colormap_figure(body: ShapedBody, variance_mm: np.ndarray, title: str = "") -> Figure:
    """One colormap on the T-pose, from three sides."""
    cameras = [Camera.framing(body.vertices, azimuth) for azimuth in _VIEWS.values()]
    figure = Figure(figsize=(11, 4.9))
    layout = {"left": 0.01, "right": 0.9, "bottom": 0.02, "top": 0.87, "wspace": 0.02}
    axes = figure.subplots(1, len(cameras), width_ratios=[camera.width for camera in cameras], gridspec_kw=layout)
    limits = (0, variance_mm.max() or 1.0)
    for ax, name, camera in zip(axes, _VIEWS, cameras, strict=True):
        scale = draw_mesh(ax, body.vertices, body.model.faces, variance_mm, camera=camera, limits=limits, title=name)
    figure.colorbar(scale, figure.add_axes((0.915, 0.12, 0.015, 0.66)), label=VARIANCE_LABEL)
    figure.suptitle(title, parse_math=False)
    return figure


def colormaps_figure(body: ShapedBody, maps_mm: Mapping[str, np.ndarray], label: str = VARIANCE_LABEL) -> Figure:
    """Several colormaps of one body, front above back, with one camera and one colour scale."""
    figure = Figure(figsize=(2.7 * len(maps_mm) + 1, 5.6), layout="constrained")
    axes = figure.subplots(2, len(maps_mm), squeeze=False)
    limits = (0, max(values.max() for values in maps_mm.values()) or 1.0)
    for row, azimuth in zip(axes, (20, 160), strict=True):
        camera = Camera.framing(body.vertices, azimuth, size=300)
        for ax, (name, values) in zip(row, maps_mm.items(), strict=True):
            title = name if azimuth < 90 else None
            scale = draw_mesh(ax, body.vertices, body.model.faces, values, camera=camera, limits=limits, title=title)
    figure.colorbar(scale, ax=axes, shrink=0.7, label=label)
    return figure


def filmstrip_figure(frames: Sequence[Frame], azimuth: float = 65) -> Figure:
    """The frames by skinning alone, above the same frames with flesh, coloured by how far it is displaced."""
    faces = frames[0].layer.body.model.faces
    places = [_ground_place(frame) for frame in frames]
    skins = np.array([frame.skin - place for frame, place in zip(frames, places, strict=True)])
    camera = Camera.framing(skins, azimuth, size=330)
    sizes = [1000 * np.linalg.norm(frame.skin_displacement, axis=1) for frame in frames]
    figure = Figure(figsize=(1.5 * len(frames) + 1, 6), layout="constrained")
    axes = figure.subplots(2, len(frames), squeeze=False)
    for (above, below), frame, place, skin, size in zip(axes.T, frames, places, skins, sizes, strict=True):
        draw_mesh(above, frame.skin_without_flesh - place, faces, camera=camera, title=f"{frame.time:.2f} s")
        scale = draw_mesh(below, skin, faces, size, camera=camera, limits=(0, np.max(sizes)))
    figure.colorbar(scale, ax=axes[1], shrink=0.9, label="displacement (mm)")
    return figure


def side_by_side_gif(frames: Sequence[Frame], milliseconds: int, azimuth: float = 65) -> bytes:
    """A looping GIF: skinning alone on the left, and with flesh on the right."""
    faces = frames[0].layer.body.model.faces
    pairs = np.array([[frame.skin_without_flesh, frame.skin] - _ground_place(frame) for frame in frames])
    camera = Camera.framing(pairs, azimuth, size=310)
    pictures = [np.hstack([render_mesh(skin, faces, camera) for skin in pair]) for pair in pairs]
    first, *rest = (Image.fromarray(picture).quantize(24, dither=Image.Dither.NONE) for picture in pictures)
    first.save(file := BytesIO(), "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0)
    return file.getvalue()


def _ground_place(frame: Frame) -> np.ndarray:
    """Following the body over the ground keeps it in the picture."""
    return frame.skeleton.joints[0] * [1, 0, 1]
