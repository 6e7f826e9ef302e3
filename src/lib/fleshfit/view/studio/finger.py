"""A ball that presses on one spot of the skin, and stays on it however the body moves."""

import numpy as np

from fleshfit.body.skeleton import BODY_JOINTS
from fleshfit.core.errors import FleshfitError
from fleshfit.core.surface import vertex_normals
from fleshfit.flesh.frames import Frame
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.loads import DEEPEST_DENT, Skin, Sphere
from fleshfit.flesh.simulator import Simulator

RADIUS = 0.035
DENT = 0.85 * DEEPEST_DENT  # of the layer's thickness
PRESS_SECONDS = 0.15
TAP_SECONDS = 0.4  # the shortest poke


class Finger:
    def __init__(self, layer: Layer, vertex: int) -> None:
        if vertex not in layer.moving_vertices:
            raise FleshfitError("the head, hands and feet are rigid; poke the trunk or a limb")
        body = layer.body
        self.vertex, self.held, self.seconds = vertex, True, 0.0
        self._joint = int(body.model.body_weights[vertex].argmax())
        self._normal = vertex_normals(body.vertices, body.model.faces)[vertex]

    @property
    def gone(self) -> bool:
        return not self.held and self.seconds >= TAP_SECONDS

    def centre(self, frame: Frame, later: float = 0.0) -> np.ndarray:
        """In the world, for the pose of `frame`."""
        progress = min((self.seconds + later) / PRESS_SECONDS, 1)
        depth = DENT * frame.layer.thickness[self.vertex] * progress**2 * (3 - 2 * progress)
        normal = frame.skeleton.rotations[self._joint] @ self._normal
        return frame.skin_without_flesh[self.vertex] + (RADIUS - depth) * normal

    def press(self, frame: Frame, seconds: float) -> Sphere:
        """The load for the `seconds` that follow `frame`."""
        world = np.array([self.centre(frame), self.centre(frame, seconds)])
        path = (world - frame.skeleton.shifts[self._joint]) @ frame.skeleton.rotations[self._joint]
        self.seconds += seconds
        return Sphere(
            path=path, times=[frame.time, frame.time + seconds], joint=BODY_JOINTS[self._joint], radius=RADIUS
        )

    def reading(self, simulator: Simulator) -> tuple[float, float]:
        """The dent in metres, and the force in newtons."""
        u = simulator.state.displacement.value
        contacts = Skin(simulator.layer, simulator.material).contacts(simulator.loads, simulator.state.drive, u)
        force = (contacts.stiffness * contacts.depths(u)) @ contacts.normals
        return float(-u[simulator.layer.skin_nodes[self.vertex]] @ self._normal), float(np.linalg.norm(force))
