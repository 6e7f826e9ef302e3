"""Starting Polyscope, or saying in one line why it cannot start."""

import os
import sys
from typing import Literal

from fleshfit.core.errors import FleshfitError

Backend = Literal["openGL3_glfw", "openGL3_egl", "openGL_mock"]
WINDOW_SIZE = (1040, 600)  # at first; without a graphics card every pixel costs time
_TEXT_SCALE = 0.8
_INSTEAD = "`fleshfit simulate` works without one"


def open_display(backend: Backend = "openGL3_glfw") -> None:
    if backend == "openGL3_glfw" and sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise FleshfitError(f"the studio needs a display, and DISPLAY is not set; {_INSTEAD}")
    try:
        import polyscope as ps
    except ImportError as error:
        raise FleshfitError(f"the studio needs Polyscope (`make setup` installs it) and X11: {error}") from error
    ps.set_program_name("fleshfit studio")
    ps.set_verbosity(0)
    ps.set_use_prefs_file(False)
    ps.set_window_size(*WINDOW_SIZE)
    ps.set_enable_vsync(False)
    try:
        ps.init(backend)
    except RuntimeError as error:
        ps.init("openGL_mock")  # or its handler at exit complains that it never started
        raise FleshfitError(
            f"the studio needs a display with OpenGL 3.3, and none could be opened; {_INSTEAD}"
        ) from error
    ps.set_frame_tick_limit_fps_mode("ignore_limits")  # its own limiter spins
    ps.set_ui_scale(_TEXT_SCALE * ps.get_ui_scale())
    ps.set_build_default_gui_panels(False)
    ps.set_open_imgui_window_for_user_callback(False)
    ps.set_ground_plane_mode("none")  # it draws the scene twice
    ps.set_transparency_mode("none")
    ps.set_automatically_compute_scene_extents(False)
    ps.set_length_scale(2.0)
    ps.set_bounding_box((-1, 0, -1), (1, 2, 1))
    ps.set_up_dir("y_up")
