"""The mouse over the picture: a left click picks, the right button pokes, and the rest moves the camera."""

import numpy as np
import polyscope as ps

from fleshfit.view.studio.editor import Editor
from fleshfit.view.studio.widgets import ui

_LEFT, _RIGHT = 0, 1


class Pointer:
    def __init__(self) -> None:
        self._pressed_on: int | None = None  # taken at the press, since the body moves on
        self._poking = False

    def handle(self, editor: Editor) -> None:
        if not ui.GetIO().WantCaptureMouse:
            if ui.IsMouseClicked(_LEFT):
                self._pressed_on = _vertex_under_mouse(editor)
            if ui.IsMouseClicked(_RIGHT) and (vertex := _vertex_under_mouse(editor)) is not None:
                editor.playback.press(vertex)
                self._poking = True
        if ui.IsMouseDragging(_LEFT):
            self._pressed_on = None
        if self._pressed_on is not None and not ui.IsMouseDown(_LEFT):
            editor.select_near(self._pressed_on)
            self._pressed_on = None
        if self._poking and not ui.IsMouseDown(_RIGHT):
            editor.playback.release()
            self._poking = False
        # Polyscope would pan during a poke, and draw the whole scene again to pick for itself.
        if self._poking or self._pressed_on is not None:
            ui.SetNextFrameWantCaptureMouse(True)


def _vertex_under_mouse(editor: Editor) -> int | None:
    origin = np.array(ps.get_view_camera_parameters().get_position(), float)
    return editor.vertex_under(origin, np.array(ps.screen_coords_to_world_ray(ui.GetMousePos())))
