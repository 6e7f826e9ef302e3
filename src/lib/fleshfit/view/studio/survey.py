"""A body with its joints and tape lines, and the scan that it was fitted to."""

from dataclasses import dataclass

import igl
import numpy as np

from fleshfit.body.model import PosedBody
from fleshfit.body.skeleton import BODY_JOINTS
from fleshfit.body.stored import Body
from fleshfit.measure.quantities import shown
from fleshfit.measure.tape import Tape
from fleshfit.view.studio.subject import Subject


@dataclass(frozen=True, eq=False)
class Survey:
    vertices: np.ndarray
    faces: np.ndarray
    joints: np.ndarray
    bones: np.ndarray  # (bones, 2) joints
    lines: dict[str, np.ndarray]  # where the tape lies, (points, 3)
    girths: tuple[str, ...]
    readings: dict[str, str]  # always of the T-pose
    points: np.ndarray | None
    distances: np.ndarray | None  # from the points to the skin

    @classmethod
    def of(cls, subject: Subject, t_pose: bool = False) -> Survey:
        """In the pose of the scan; or in the T-pose, without the scan."""
        body, model = subject.body, subject.body.model
        posed = body.shaped.posed(np.zeros((1, 3))) if t_pose else body.posed()
        tape, faces = Tape(model), model.faces.astype(np.int64)
        definitions = tape.definitions.measurements
        traces = {name: trace for name, trace in tape.traces(body.shaped.vertices).items() if len(trace)}
        starts = np.cumsum([len(trace) for trace in traces.values()])[:-1]
        lines = np.split(_posed_with_skin(np.vstack(list(traces.values())), body, posed), starts)
        points = None if t_pose else subject.points
        values = tape.measure(body.shaped.vertices)
        return cls(
            vertices=posed.vertices,
            faces=faces,
            joints=posed.joints[: len(BODY_JOINTS)],
            bones=np.array([(model.parents[joint], joint) for joint in range(1, len(BODY_JOINTS))]),
            lines=dict(zip(traces, lines, strict=True)),
            girths=tuple(name for name in traces if definitions[name].kind == "girth"),
            readings={name: shown(value, definitions[name].quantity) for name, value in values.items()},
            points=points,
            distances=None
            if points is None
            else igl.point_mesh_squared_distance(points, posed.vertices, faces)[0] ** 0.5,
        )


def _posed_with_skin(points: np.ndarray, body: Body, posed: PosedBody) -> np.ndarray:
    """Each T-pose point moves with the skin nearest to it."""
    rest, faces = body.shaped.vertices, body.model.faces.astype(np.int64)
    _, nearest, feet = igl.point_mesh_squared_distance(points, rest, faces)
    corners = faces[nearest]
    shares = igl.barycentric_coordinates(feet, *(rest[corner] for corner in corners.T))
    turns = posed.skeleton.blended_rotations(body.model.skin_weights[corners[:, 0]])
    return np.einsum("pc,pcx->px", shares, posed.vertices[corners]) + np.einsum("pij,pj->pi", turns, points - feet)
