"""Figures of the views, their 2D joints, and the triangulation study's curves."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fleshfit.scan.cameras import IMAGE_SIZE
from fleshfit.scan.triangulation import Detections

_COLUMNS = 6


def views_figure(images: np.ndarray, detections: Detections, views: Sequence[int], kept: Sequence[int]) -> Figure:
    """Each view with its joints: left ones red, right ones blue, fainter when unsure. Views not `kept` are marked."""
    rows = -(-len(views) // _COLUMNS)
    figure, axes = plt.subplots(rows, _COLUMNS, figsize=(1.8 * _COLUMNS, 2 * rows), layout="constrained")
    colours = ["tab:red" if name.startswith("left") else "deepskyblue" for name in detections.names]
    for ax in axes.flat:
        ax.set_axis_off()
    for index, (ax, view) in enumerate(zip(axes.flat, views, strict=False)):
        ax.imshow(images[index], extent=(0, IMAGE_SIZE, IMAGE_SIZE, 0))
        ax.scatter(*detections.pixels[index].T, s=7, c=colours, alpha=0.15 + 0.85 * detections.confidence[index], lw=0)
        ax.set(xlim=(0, IMAGE_SIZE), ylim=(IMAGE_SIZE, 0))
        ax.set_title(f"view {view}" + ("" if view in kept else " (left out)"), fontsize=9)
    return figure


def study_figure(table: pd.DataFrame, x: str, lines: str, label: str, mark: float | None = None) -> Figure:
    """Error against column `x`, a curve for each value of `lines`, a panel for each kind of "detections".

    `mark` is the patent's value of `x`.
    """
    panels = table.groupby("detections", sort=False)
    figure, axes = plt.subplots(1, len(panels), figsize=(4.6 * len(panels), 3), layout="constrained", squeeze=False)
    for ax, (title, panel) in zip(axes.flat, panels, strict=True):
        _draw_curves(ax, panel, x, lines)
        if mark is not None:
            ax.axvline(mark, color="grey", ls=":", label="the patent's")
        ax.set(title=str(title), xlabel=label, ylabel="mean joint error (mm)", ylim=(0, 1.1 * panel.error_mm.max()))
    axes.flat[0].legend(frameon=False, fontsize=9)
    return figure


def _draw_curves(ax: Axes, table: pd.DataFrame, x: str, lines: str) -> None:
    for name, curve in table.groupby(lines, sort=False):
        ax.plot(curve[x], curve.error_mm, "o-", ms=4, label=name)
    if table[x].dtype.kind == "i":
        ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    ax.grid(alpha=0.3)
