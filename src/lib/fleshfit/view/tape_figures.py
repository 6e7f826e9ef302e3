"""Pictures of the tape and the landmarks on a body."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fleshfit.body.landmarks import landmarks
from fleshfit.body.model import BodyModel
from fleshfit.measure.definitions import AXES
from fleshfit.measure.quantities import shown
from fleshfit.measure.tape import Tape
from fleshfit.view.render import Camera, draw_mesh

_COLOURS = {"girth": "crimson", "length": "navy", "extent": "darkgreen"}


def draw_tape(ax: Axes, tape: Tape, vertices: np.ndarray, camera: Camera, title: str | None = None) -> None:
    """The body with each of the tape's lines over it, the parts that lie behind it too."""
    draw_mesh(ax, vertices, tape.model.faces, camera=camera, title=title)
    for name, trace in tape.traces(vertices).items():
        definition = tape.definitions.measurements[name]
        if len(trace) == 0:
            continue
        style: dict[str, Any] = {"color": _COLOURS[definition.kind], "scalex": False, "scaley": False}
        if definition.along is not None:
            # What counts is the distance along one axis; a dotted line leads on to the point itself.
            axis = np.array(AXES[definition.along])
            corner = trace[0] + axis * ((trace[-1] - trace[0]) @ axis)
            ax.plot(*camera.project(np.array([corner, trace[-1]])).T[:2], ":", linewidth=0.8, **style)
            trace = np.array([trace[0], corner])
        ends = [] if definition.kind == "girth" else [0, -1]
        ax.plot(*camera.project(trace).T[:2], "-o", markevery=ends, markersize=2.5, linewidth=1.2, **style)


def tape_sheet(tape: Tape, vertices: np.ndarray, columns: int = 7) -> Figure:
    """A panel for each measurement that has a line, seen from where it shows best, with its value."""
    values = tape.measure(vertices)
    traces = {name: trace for name, trace in tape.traces(vertices).items() if len(trace)}
    rows = -(-len(traces) // columns)
    figure, axes = plt.subplots(
        rows, columns, figsize=(1.25 * columns, 1.5 * rows), layout="constrained", squeeze=False
    )
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, (name, trace) in zip(axes.flat, traces.items(), strict=False):
        definition = tape.definitions.measurements[name]
        across, _, deep = np.ptp(trace, axis=0)
        from_side = definition.along == "z" or (definition.kind == "length" and not definition.along and deep > across)
        angles = (90, 0) if from_side else (35, 20) if definition.kind == "girth" else (0, 0)
        reach = max(0.62 * np.linalg.norm(np.ptp(trace, axis=0)), 0.2)
        turn = Camera.framing(vertices, *angles).rotation
        window = (trace.min(0) + trace.max(0)) / 2 + reach * np.array([[1, 1, 0], [-1, -1, 0]]) @ turn
        draw_tape(ax, tape.only([name]), vertices, Camera.framing(window, *angles, size=170))
        ax.set_title(f"{name}\n{shown(values[name], definition.quantity)}", fontsize=8)
    return figure


def tape_gallery(tape: Tape, bodies: Mapping[str, np.ndarray], azimuths: Sequence[float] = (0, 90)) -> Figure:
    """Bodies side by side at one scale, with the tape on each; a row for each direction of view."""
    figure, axes = plt.subplots(
        len(azimuths),
        len(bodies),
        figsize=(2.8 * len(bodies), 3.1 * len(azimuths)),
        layout="constrained",
        squeeze=False,
    )
    standing = np.array([vertices - [0, vertices[:, 1].min(), 0] for vertices in bodies.values()])
    for row, azimuth in enumerate(azimuths):
        camera = Camera.framing(standing, azimuth, elevation=0, size=400)
        for ax, title, vertices in zip(axes[row], bodies, standing, strict=True):
            draw_tape(ax, tape, vertices, camera, None if row else title)
    return figure


def landmark_figure(model: BodyModel, vertices: np.ndarray | None = None) -> Figure:
    """The landmarks with their names, from the front and from the left."""
    vertices = model.template if vertices is None else vertices
    points = {name: landmark.positions(vertices) for name, landmark in landmarks(model).items()}
    on_arms = [name for name, positions in points.items() if np.abs(positions[:, 0]).max() > 0.3 or "acromion" in name]
    others = sorted(set(points) - set(on_arms), key=lambda name: (-points[name][:, 1].mean(), name))
    figure, (front, side) = plt.subplots(1, 2, figsize=(11, 7), width_ratios=(3, 1), layout="constrained")
    for ax, azimuth, names in ((front, 0, list(points)), (side, 90, others)):
        camera = Camera.framing(vertices, azimuth, size=700)
        draw_mesh(ax, vertices, model.faces, camera=camera)
        for index, name in enumerate(names):
            seen = camera.project(points[name])[:, :2]
            is_line = len(seen) > 2
            ax.plot(*seen.T, "-" if is_line else "o", color="navy" if is_line else "crimson", markersize=3, linewidth=1)
            if ax is side:
                place = (1.1 * camera.width, (index + 0.5) / len(names) * camera.height)
                leader = {"arrowstyle": "-", "linewidth": 0.4, "relpos": (0, 0.5)}
                ax.annotate(name, seen[len(seen) // 3], place, arrowprops=leader, fontsize=8)
            elif name in on_arms:
                ax.annotate(name, seen[0], (0, 5), textcoords="offset points", rotation=90, ha="center", fontsize=8)
    return figure
