"""Pictures that compare tissues: rows of colormaps on one scale, and errors against the number of references."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fleshfit.body.open_model import open_model
from fleshfit.view.render import Camera, draw_mesh

Panel = tuple[np.ndarray, np.ndarray]  # a shape of the open model, and its motion variance in mm
_HALF_WIDTH = 0.36  # the forearms and hands are cropped, so that the trunk is larger


def colormap_figure(rows: Sequence[Mapping[str, Panel]], azimuth: float = 35) -> Figure:
    """A titled panel for each entry. All share one camera and one colour scale."""
    model, width = open_model(), max(map(len, rows))
    skins = [{title: _standing(model.shaped(betas).vertices) for title, (betas, _) in row.items()} for row in rows]
    points = np.vstack([skin for row in skins for skin in row.values()])
    camera = Camera.framing(points[np.abs(points[:, 0]) < _HALF_WIDTH], azimuth, size=340)
    top = max(np.percentile(values, 99.7) for row in rows for _, values in row.values())
    size = (1.7 * width + 1, 3.7 * len(rows))
    figure, axes = plt.subplots(len(rows), width, figsize=size, layout="constrained", squeeze=False)
    for ax in axes.flat:
        ax.set_axis_off()
    for row_axes, row, row_skins in zip(axes, rows, skins, strict=True):
        for ax, (title, (_, values)) in zip(row_axes, row.items(), strict=False):
            scale = draw_mesh(ax, row_skins[title], model.faces, values, camera=camera, limits=(0, top), title=title)
    figure.colorbar(scale, ax=axes, shrink=0.8 / len(rows), extend="max", label="Motion variance (mm RMS)")
    return figure


def study_figure(table: pd.DataFrame, label: str) -> Figure:
    """From `tissue.study.summary`: a panel for each law and a colour for each method."""
    laws = table.index.unique("law")
    figure, axes = plt.subplots(1, len(laws), figsize=(10, 3.8), layout="constrained", squeeze=False)
    for ax, law in zip(axes[0], laws, strict=True):
        for sampling, style in (("greedy", "o-"), ("random", ".--")):
            for colour, (method, errors) in enumerate(table.loc[law, sampling].items()):
                ax.plot(errors, style, color=f"C{colour}", label=method if sampling == "greedy" else None)
        counts = table.index.unique("references")
        ax.set_xscale("log", base=2)
        ax.set_xticks(counts, map(str, counts))
        ax.set(title=f"{law} law", xlabel="References (solid: greedy; dashed: random)", ylabel=label, ylim=(0, None))
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def _standing(vertices: np.ndarray) -> np.ndarray:
    return vertices - [0, vertices[:, 1].min(), 0]
