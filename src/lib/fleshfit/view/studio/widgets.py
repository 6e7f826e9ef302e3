"""Small pieces of the panel, and drawing over the picture."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import polyscope as ps
from polyscope import imgui

from fleshfit.view.studio.colouring import Colouring
from fleshfit.view.studio.scene import palette

ui: Any = imgui  # it ships without type stubs
PLAIN, WARNING, FAINT = (1.0, 1.0, 1.0, 1.0), (1.0, 0.65, 0.45, 1.0), (0.75, 0.78, 0.8, 1.0)
_BAR_STEPS = 32


def legible(text: str) -> str:
    """The font has no Greek, and a file's name need not be valid Unicode."""
    return text.replace("α", "alpha").encode(errors="replace").decode()


def say(text: str, colour: tuple[float, float, float, float] = PLAIN) -> None:
    ui.PushStyleColor(ui.ImGuiCol_Text, colour)
    ui.PushTextWrapPos(0)
    ui.TextUnformatted(legible(text))
    ui.PopTextWrapPos()
    ui.PopStyleColor()


def button(label: str, enabled: bool = True, beside: bool = False) -> bool:
    if beside:
        ui.SameLine()
    ui.BeginDisabled(not enabled)
    pressed = ui.Button(label)
    ui.EndDisabled()
    return pressed


def choice[Value](label: str, options: Mapping[Value, str], current: Value) -> tuple[bool, Value]:
    """A drop-down list of `options`, which maps values to their labels."""
    values = list(options)
    changed, index = ui.Combo(label, values.index(current), [legible(text) for text in options.values()], 20)
    return changed, values[index]


def colour_bar(colouring: Colouring) -> None:
    (x, y), width, height = ui.GetCursorScreenPos(), ui.GetContentRegionAvail()[0], 0.7 * ui.GetFontSize()
    table, canvas = palette(colouring.palette), ui.GetWindowDrawList()
    for step, colour in enumerate(table[np.linspace(0, len(table) - 1, _BAR_STEPS).astype(int)]):
        left, right = (x + width * edge / _BAR_STEPS for edge in (step, step + 1))
        canvas.AddRectFilled((left, y), (right, y + height), ui.ColorConvertFloat4ToU32((*colour, 1.0)))
    for share in (0, 0.5, 1):
        label = f"{np.interp(share, (0, 1), colouring.limits):.3g}"
        canvas.AddText((x + share * (width - ui.CalcTextSize(label)[0]), y + height), 0xFFFFFFFF, label)
    ui.Dummy((width, height + ui.GetFontSize()))


def on_screen(points: np.ndarray) -> np.ndarray:
    """Window coordinates (points, 2) of points on the stage; NaN behind the camera."""
    view, (width, height) = ps.get_camera_view_matrix(), ps.get_window_size()
    seen = points @ view[:3, :3].T + view[:3, 3]
    depths = np.where(seen[:, 2:] < 0, -seen[:, 2:], np.nan)
    focal = height / 2 / np.tan(np.radians(ps.get_vertical_fov_degrees()) / 2)
    return (width / 2, height / 2) + focal * seen[:, :2] / depths * (1, -1)


def draw_over(line: np.ndarray, colour: tuple[float, float, float], dots: bool) -> None:
    """A line through points on the stage, in front of everything, perhaps with a dot at each end."""
    places, canvas = on_screen(line), ui.GetBackgroundDrawList()
    ink = ui.ColorConvertFloat4ToU32((*colour, 1.0))
    if not np.isfinite(places).all():
        return
    for start, end in pairwise(places.tolist()):
        canvas.AddLine(start, end, ink, 2)
    for place in places[[0, -1]].tolist() if dots else ():
        canvas.AddCircleFilled(place, 5, ink)
        canvas.AddCircleFilled(place, 3, 0xFFFFFFFF)
