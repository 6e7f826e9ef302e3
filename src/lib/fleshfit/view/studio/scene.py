"""The moving body in Polyscope. Only what has changed is sent again."""

from functools import cache

import numpy as np
import polyscope as ps
from matplotlib import colormaps

from fleshfit.flesh.frames import Frame
from fleshfit.view.render import CLAY
from fleshfit.view.studio.colouring import Colouring
from fleshfit.view.studio.editor import Editor
from fleshfit.view.studio.finger import RADIUS
from fleshfit.view.studio.section import CUT_AXES

RIGID, FLESH, CORE, FLOOR = (0.8, 0.8, 0.8), (0.95, 0.75, 0.35), (0.93, 0.91, 0.86), (0.8, 0.82, 0.86)
POINT, EDITED, CHOSEN, FINGER = (1.0, 1.0, 1.0), (1.0, 0.6, 0.0), (1.0, 0.0, 0.6), (0.3, 0.3, 0.35)
GAMMA = 2.2  # Polyscope shades linear colours; only its flat material shows them as given
_CUT_VIEWS = {"side": (1.5, 0.1, 0.25), "level": (0.0, 1.1, 0.55), "front": (0.2, 0.1, 1.6)}


class Scene:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._drawn: dict[str, object] = {}
        self._meshes: dict[str, ps.SurfaceMesh] = {}
        ps.remove_all_structures()
        _draw_floor()

    def update(self) -> None:
        editor, frame = self.editor, self.editor.playback.frame
        if self._changed("cut", editor.cut and editor.cut.direction):
            self._aim()
        if self._changed("section", (editor.section,)):
            self._register(frame)
        if self._changed("frame", frame):
            for name, vertices in self._positions(frame).items():
                if name in self._meshes:
                    self._meshes[name].update_vertex_positions(vertices)
        if self._changed("colouring", (editor.colouring,)):
            self._paint(editor.colouring)
        if self._changed("marks", (frame, editor.point, editor.draft.tissue, editor.playback.finger)):
            self._mark(frame)

    def _changed(self, what: str, now: object) -> bool:
        changed = what not in self._drawn or self._drawn[what] != now
        self._drawn[what] = now
        return changed

    def _aim(self) -> None:
        editor = self.editor
        if editor.cut is None:
            look_at_body(float(np.ptp(editor.subject.body.shaped.vertices[:, 1])) + 0.25)
            return
        target = editor.playback.frame.skin[editor.control_vertices[0, editor.index]] + editor.shift
        target[[axis for axis in (0, 2) if axis != CUT_AXES[editor.cut.direction]]] = 0
        ps.look_at(target + _CUT_VIEWS[editor.cut.direction], target)

    def _positions(self, frame: Frame) -> dict[str, np.ndarray]:
        section, shift = self.editor.section, self.editor.shift
        if section is None:
            return {"skin": frame.skin + shift}
        skin, nodes = frame.skin + shift, frame.nodes + shift
        return {"skin": section.skin.carry(skin), "cut": section.face.carry(nodes), "core": section.inner.carry(nodes)}

    def _register(self, frame: Frame) -> None:
        section, positions = self.editor.section, self._positions(frame)
        faces = {"skin": frame.layer.body.model.faces}
        if section:
            faces = {"skin": section.skin.faces, "cut": section.face.faces, "core": section.inner.faces}
        styles: dict[str, dict] = {
            "skin": {"smooth_shade": True},
            "cut": {"material": "flat", "edge_width": 0.6, "edge_color": (0.15, 0.15, 0.15)},
            "core": {"smooth_shade": True, "color": CORE},
        }
        for mesh in self._meshes.values():
            mesh.remove()
        backs = "identical" if section else "cull"
        self._meshes = {
            name: ps.register_surface_mesh(name, positions[name], own, back_face_policy=backs, **styles[name])
            for name, own in faces.items()
            if len(own)
        }
        for name in self._meshes.keys() - {"core"}:
            self._meshes[name].add_color_quantity("colour", np.zeros_like(positions[name]), enabled=True)
        for what in ("colouring", "marks"):
            self._drawn.pop(what, None)

    def _paint(self, colouring: Colouring | None) -> None:
        layer, section = self.editor.playback.frame.layer, self.editor.section
        skin = np.tile(CLAY if colouring is None else RIGID, (len(layer.skin_nodes), 1))
        if colouring:
            skin[layer.moving_vertices] = coloured(colouring.on_skin[layer.moving_vertices], colouring)
        skin = skin**GAMMA
        colours = {"skin": skin}
        if section:
            nodes = coloured(colouring.at_nodes, colouring) if colouring else np.tile(FLESH, (len(layer.nodes), 1))
            colours = {"skin": section.skin.carry(skin), "cut": section.face.carry(nodes)}
        for name in colours.keys() & self._meshes.keys():
            self._meshes[name].get_quantity_buffer("colour", "colors").update_data(colours[name])

    def _mark(self, frame: Frame) -> None:
        editor, finger = self.editor, self.editor.playback.finger
        vertices, rest = editor.control_vertices, frame.layer.body.vertices
        seen = editor.cut.heights(rest[vertices]) < 0 if editor.cut else np.ones(vertices.shape, bool)
        chosen = np.arange(vertices.shape[1]) == editor.index
        places, edited = frame.skin[vertices], editor.draft.edited
        ball = np.array([finger.centre(frame)] if finger else []).reshape(-1, 3)
        for name, points, radius, colour in (
            ("points", places[seen & ~chosen & ~edited], 0.008, POINT),
            ("edited points", places[seen & ~chosen & edited], 0.010, EDITED),
            ("chosen point", places[seen & chosen], 0.014, CHOSEN),
            ("finger", ball, RADIUS, FINGER),
        ):
            show_balls(name, points + editor.shift, radius, colour)


def _draw_floor(sides: int = 48) -> None:
    """A ring: in software OpenGL a filled disc costs as much as the body."""
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    circle, at = np.column_stack([np.sin(turn), 0 * turn, np.cos(turn)]), np.arange(sides)
    quads = np.column_stack([at, at + sides, np.roll(at, -1) + sides, np.roll(at, -1)])
    ps.register_surface_mesh("floor", np.vstack([0.43 * circle, 0.45 * circle]), quads, color=FLOOR, material="flat")


def show_balls(name: str, points: np.ndarray, radius: float, colour: tuple[float, float, float]) -> None:
    """Moves the balls where it can, because a new structure links its shaders anew."""
    if ps.has_point_cloud(name) and ps.get_point_cloud(name).n_points() == len(points):
        ps.get_point_cloud(name).update_point_positions(points)
    elif len(points):
        ps.register_point_cloud(name, points, color=colour).set_radius(radius, relative=False)
    elif ps.has_point_cloud(name):
        ps.remove_point_cloud(name)


def look_at_body(height: float) -> None:
    """For a body that stands at the origin."""
    ps.look_at((0.45 * height, 0.62 * height, 1.35 * height), (0, 0.5 * height, 0))


def coloured(values: np.ndarray, colouring: Colouring) -> np.ndarray:
    low, high = colouring.limits
    table = palette(colouring.palette)
    return table[np.rint(np.clip((values - low) / (high - low), 0, 1) * (len(table) - 1)).astype(int)]


@cache
def palette(name: str) -> np.ndarray:
    return colormaps[name](np.linspace(0, 1, 256))[:, :3]
