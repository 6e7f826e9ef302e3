"""Pictures of a tissue estimation: how well it fits, and what the sequence could and could not tell."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fleshfit.tissue.control_points import POINT_NAMES, control_vertices
from fleshfit.tissue.estimation.estimator import Estimate
from fleshfit.tissue.estimation.identifiability import QUANTITIES, Uncertainty
from fleshfit.tissue.parameters import Tissue
from fleshfit.view.render import Camera, draw_mesh

_TRACED = ("breast", "belly", "buttock", "front_thigh")
_STIFFNESS_AND_DEPTH = np.array([QUANTITIES["h"], QUANTITIES["G"]])


def fit_figure(estimate: Estimate) -> Figure:
    """The observed movement, the simulated one and what is left, as colormaps and as traces."""
    misfit, body = estimate.problem.misfit, estimate.problem.flesh.layer.body
    simulated = estimate.observed + estimate.residual
    parts = {"observed": estimate.observed, "simulated": simulated, "difference": estimate.residual}
    figure = Figure(figsize=(12, 6), layout="constrained")
    grid = figure.add_gridspec(1, 2, width_ratios=[3, 2])
    left, right = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    maps = np.zeros((len(parts), body.model.vertex_count))
    maps[:, misfit.observations.vertices] = [1e3 * np.sqrt(3 * misfit.mean_squares(part)) for part in parts.values()]
    axes, limits = left.subplots(2, len(parts)), (0, maps.max())
    for row, azimuth in zip(axes, (20, 160), strict=True):
        camera = Camera.framing(body.vertices, azimuth, size=300)
        for ax, name, values in zip(row, parts, maps, strict=True):
            title = name if azimuth < 90 else None
            scale = draw_mesh(ax, body.vertices, body.model.faces, values, camera=camera, limits=limits, title=title)
    left.colorbar(scale, ax=axes, shrink=0.7, label="movement (RMS, mm)")
    axes = right.subplots(len(_TRACED), sharex=True)
    for ax, point in zip(axes, _TRACED, strict=True):
        _draw_trace(ax, estimate, point)
    axes[-1].set_xlabel("time (s)")
    right.supylabel("displacement along the body (mm)", fontsize=10)
    right.legend(axes[0].lines, ["observed", "simulated"], loc="outside upper center", ncols=2, frameon=False)
    return figure


def identifiability_figure(uncertainty: Uncertainty) -> Figure:
    """For each quantity and control point, the share of the prior's deviation that the sequence leaves."""
    shares = uncertainty.left_open()
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    ax = figure.subplots()
    image = ax.imshow(shares.T, vmin=0, vmax=1, cmap="viridis", aspect="auto")
    ax.set_xticks(range(len(shares)), [name.replace("_", " ") for name in shares.index], rotation=90)
    ax.set_yticks(range(shares.shape[1]), shares.columns)
    bar = figure.colorbar(image, label="deviation, as a share of the prior's", pad=0.01)
    bar.set_ticks([0, 0.5, 1], labels=["0: settled", "0.5", "1: unknown"])
    return figure


def valley_figure(estimate: Estimate, points: Sequence[str], truth: Tissue | None = None) -> Figure:
    """Stiffness against thickness at some control points, as ellipses of two deviations before and after."""
    figure = Figure(figsize=(3.3 * len(points), 3.8), layout="constrained")
    angles = np.linspace(0, 2 * np.pi, 100)
    circle = 2 * np.array([np.cos(angles), np.sin(angles)])
    for ax, point in zip(figure.subplots(1, len(points), squeeze=False)[0], points, strict=True):
        for tissue, prior, colour in ((estimate.problem.flesh.tissue, True, "0.6"), (estimate.tissue, False, "C0")):
            covariance = _STIFFNESS_AND_DEPTH @ estimate.uncertainty.at_point(point, prior) @ _STIFFNESS_AND_DEPTH.T
            outline = _place(tissue, point)[:, None] * np.exp(np.linalg.cholesky(covariance) @ circle)
            ax.fill(*outline, color=colour, alpha=0.4, label="prior" if prior else "estimate")
        depth, modulus = _place(estimate.tissue, point)
        factors = np.array([0.6, 1.6])
        ax.plot(depth * factors, modulus * factors**2, "k:", linewidth=1, label="equal G/h²")
        if truth is not None:
            ax.plot(*_place(truth, point), "C3*", markersize=9, label="truth")
        ax.set(title=point.replace("_", " "), xscale="log", yscale="log", xlabel="thickness h (mm)")
        ax.set_ylabel("√(Y_N Y_T) (kPa)")
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(lambda value, _: f"{value:g}" if f"{value:e}"[0] in "235" else "")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return figure


def _place(tissue: Tissue, point: str) -> np.ndarray:
    """Thickness in mm and the mean modulus in kPa."""
    return np.exp(_STIFFNESS_AND_DEPTH @ np.log(tissue.values[POINT_NAMES.index(point)])) * [1e3, 1e-3]


def _draw_trace(ax: Axes, estimate: Estimate, point: str) -> None:
    observations, body = estimate.problem.misfit.observations, estimate.problem.flesh.layer.body
    place = body.vertices[control_vertices(body.model)[0, POINT_NAMES.index(point)]]
    vertex = np.linalg.norm(body.vertices[observations.vertices] - place, axis=1).argmin()
    times = np.arange(len(estimate.observed)) / observations.simulation.frame_rate
    observed = np.where(observations.trusted[:, vertex], estimate.observed[:, vertex, 1], np.nan)
    ax.plot(times, 1e3 * observed, ".", color="0.35", markersize=3)
    ax.plot(times, 1e3 * (observed + estimate.residual[:, vertex, 1]), "C3", linewidth=1)
    ax.set_title(point.replace("_", " "), fontsize=10)
