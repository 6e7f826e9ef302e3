"""Pictures of a body model."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from fleshfit.body.landmarks import landmarks
from fleshfit.body.model import BodyModel
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.core.surface import vertex_normals
from fleshfit.view.render import Camera, draw_mesh


def relaxed_pose() -> np.ndarray:
    """Rotation vectors that lower the arms, so that bodies can stand side by side."""
    pose = np.zeros((len(JOINT_INDEX), 3))
    for side, sign in (("left", -1), ("right", 1)):
        pose[JOINT_INDEX[f"{side}_collar"], 2] = 0.14 * sign
        pose[JOINT_INDEX[f"{side}_shoulder"], 2] = 1.05 * sign
    return pose


def lineup_figure(model: BodyModel, betas: np.ndarray, titles: Sequence[str], rows: int = 1) -> Figure:
    """Bodies standing on one floor, at one scale."""
    bodies = model.shaped(betas).posed(relaxed_pose()).vertices
    bodies[..., 1] -= bodies[..., 1].min(1, keepdims=True)
    camera = Camera.framing(bodies, azimuth=25, size=400)
    columns = -(-len(bodies) // rows)
    figure = Figure(figsize=(1.5 * columns, 3.5 * rows), layout="constrained")
    for number, (vertices, title) in enumerate(zip(bodies, titles, strict=True), 1):
        draw_mesh(figure.add_subplot(rows, columns, number), vertices, model.faces, camera=camera, title=title)
    return figure


def landmark_figure(model: BodyModel) -> Figure:
    """Every point landmark with its name, on the side of the body that it faces."""
    vertices, normals = model.template, vertex_normals(model.template, model.faces)
    points = {name: skin for name, skin in landmarks(model).items() if len(skin.vertex_ids) == 1}
    figure = Figure(figsize=(17, 8), layout="constrained")
    for ax, azimuth in zip(figure.subplots(1, 2), (0, 180), strict=True):
        camera = Camera.framing(vertices, azimuth, size=900)
        draw_mesh(ax, vertices, model.faces, camera=camera, title="back" if azimuth else "front")
        seen = {
            name: camera.project(skin.positions(vertices))[0, :2]
            for name, skin in points.items()
            if (skin.positions(normals)[0, 2] < -0.3) == bool(azimuth)
        }
        names = sorted(seen, key=lambda name: seen[name][1])
        on_right = [name for name in names if seen[name][0] > 0.51 * camera.width]
        for side, edge in (([name for name in names if name not in on_right], -0.02), (on_right, 1.02)):
            for name, height in zip(side, np.linspace(0.98, 0.02, len(side)), strict=True):
                line = {"arrowstyle": "-", "color": "0.55", "linewidth": 0.5}
                ha = "right" if edge < 0 else "left"
                ax.annotate(name, seen[name], (edge, height), textcoords="axes fraction", ha=ha, arrowprops=line)
        ax.scatter(*np.transpose(list(seen.values())), s=14, color="crimson", zorder=3)
    return figure
