"""Pictures of a fit, and of its agreement with a tape."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from fleshfit.fit.agreement import Agreement
from fleshfit.fit.result import ScanFit
from fleshfit.measure.definitions import load_definitions
from fleshfit.measure.quantities import SHOWN_UNITS, in_shown_unit
from fleshfit.view.render import SLATE, Camera, draw_mesh, draw_points

_SET_ASIDE = (0.9, 0.35, 0.25)
_DISTANCE_LIMITS_MM = (0, 10)
_HEIGHT_INCHES = 4.4


def preview_figure(fit: ScanFit, title: str = "") -> Figure:
    """The scan with what was set aside in red, the fitted body, and the distance between them from three sides."""
    assert fit.body is not None and fit.points is not None and fit.distances is not None and fit.clutter is not None
    vertices, faces = fit.body.posed(with_offsets=False).vertices, fit.body.model.faces
    clutter = fit.clutter[np.linalg.norm(fit.clutter - vertices.mean(axis=0), axis=1) < 1.3]
    scene = np.vstack([fit.points, clutter])
    framed = np.vstack([vertices[::5], fit.points[:3000]])
    cameras = [Camera.framing(framed, azimuth, 8, 440) for azimuth in (20, 20, 0, 90, 180)]
    widths = [camera.width / camera.height for camera in cameras]
    figure = Figure(figsize=(min(0.85 * _HEIGHT_INCHES * sum(widths), 13) + 1, _HEIGHT_INCHES))
    axes = figure.subplots(
        1, 5, width_ratios=widths, gridspec_kw={"left": 0.01, "right": 0.9, "bottom": 0.02, "top": 0.85, "wspace": 0.05}
    )
    radius = max(1.15 / np.sqrt(len(fit.points)), 0.005)
    colours = np.repeat([SLATE, _SET_ASIDE], [len(fit.points), len(clutter)], axis=0)
    draw_points(axes[0], scene, camera=cameras[0], colour=colours, radius=radius, title="scan")
    draw_mesh(axes[1], vertices, faces, camera=cameras[1], title="fit, no offsets")
    for ax, camera, side in zip(axes[2:], cameras[2:], ("front", "left", "back"), strict=True):
        scale = draw_points(
            ax, fit.points, 1000 * fit.distances, camera=camera, limits=_DISTANCE_LIMITS_MM, radius=radius, title=side
        )
    figure.colorbar(scale, figure.add_axes((0.915, 0.15, 0.012, 0.6)), label="scan to fit (mm)", extend="max")
    summary = f"{fit.status}, median distance {1000 * np.median(fit.distances):.1f} mm"
    figure.suptitle(f"{title}: {summary}" if title else summary, parse_math=False)
    return figure


def agreement_figure(found: Sequence[Agreement]) -> Figure:
    """A Bland-Altman plot for each measurement: the bias as a solid line, the limits of agreement dashed."""
    columns = min(len(found), 4)
    rows = -(-len(found) // columns)
    figure = Figure(figsize=(3.4 * columns, 2.7 * rows), layout="constrained")
    for index, each in enumerate(found):
        ax, quantity = figure.add_subplot(rows, columns, index + 1), load_definitions().measurements[each.name].quantity
        factor, unit = in_shown_unit(1, quantity), SHOWN_UNITS[quantity]
        ax.axhline(0, color="0.8")
        ax.plot(factor * (each.fitted + each.taped) / 2, factor * each.differences, "o", markersize=4)
        for level, style in zip((each.bias, *each.limits), ("-", "--", "--"), strict=True):
            ax.axhline(factor * level, color="C3", linestyle=style, linewidth=1)
        ax.set(title=each.name, xlabel=f"mean of both ({unit})", ylabel=f"fit − tape ({unit})")
    return figure
