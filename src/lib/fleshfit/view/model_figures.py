"""Pictures of a body model."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from fleshfit.body.model import BodyModel
from fleshfit.body.skeleton import JOINT_INDEX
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
