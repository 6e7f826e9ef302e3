"""Someone who uses the studio's window: finds widgets by their labels, and clicks and types on them."""

import subprocess

import numpy as np
import polyscope as ps
import polyscope.imgui as ui

from fleshfit.view.studio.widgets import on_screen

_WIDGETS = ("Button", "Checkbox", "Combo", "InputText", "RadioButton", "Selectable", "SliderFloat")


class RealInput:
    """Through the X server."""

    def move(self, x, y):
        left, top = self._corner
        self._xdotool("mousemove", round(left + x), round(top + y))

    def button(self, number, down):
        self._xdotool("mousedown" if down else "mouseup", (1, 3)[number])

    def key(self, name, down):
        self._xdotool("keydown" if down else "keyup", {"ctrl": "Control_L", "enter": "Return"}.get(name, name))

    def type(self, text):
        self._xdotool("type", "--delay", 0, text)

    def find_window(self):
        window = self._xdotool("search", "--sync", "--onlyvisible", "--name", "fleshfit studio").split()[0]
        self._xdotool("windowfocus", window)
        geometry = dict(line.split("=") for line in self._xdotool("getwindowgeometry", "--shell", window).split())
        self._corner = int(geometry["X"]), int(geometry["Y"])

    def _xdotool(self, *words):
        return subprocess.run(
            ["xdotool", *map(str, words)], check=True, capture_output=True, text=True, timeout=30
        ).stdout


class InjectedInput:
    """Straight into ImGui's queue, for Polyscope's back end that draws nothing."""

    def move(self, x, y):
        ui.GetIO().AddMousePosEvent(x, y)

    def button(self, number, down):
        ui.GetIO().AddMouseButtonEvent(number, down)

    def key(self, name, down):
        ui.GetIO().AddKeyEvent({"ctrl": ui.ImGuiMod_Ctrl, "enter": ui.ImGuiKey_Enter, "a": ui.ImGuiKey_A}[name], down)

    def type(self, text):
        ui.GetIO().AddInputCharactersUTF8(text)

    def find_window(self):
        pass


class User:
    def __init__(self, window, hands):
        self.window, self.hands, self.places = window, hands, {}
        for kind in _WIDGETS:
            setattr(ui, kind, self._noting(getattr(ui, kind)))
        self.wait(2)
        hands.find_window()

    def wait(self, frames=1):
        for _ in range(frames):
            self.places.clear()
            self.window.tick()

    def point_at(self, target, share=0.25):
        """A widget's label, or a place in the window."""
        if isinstance(target, str):
            (left, top), (right, bottom) = self.places[target]
            target = left + share * (right - left), (top + bottom) / 2
        self.hands.move(*target)
        self.wait()

    def click(self, target, share=0.25):
        self.point_at(target, share)
        self.press(0, True)
        self.press(0, False)
        self.wait()

    def press(self, number, down):
        self.hands.button(number, down)
        self.wait()

    def choose(self, label, row):
        """From a drop-down list."""
        (left, top), (_, bottom) = self.places[label]
        self.click(label)
        pitch = bottom - top - 2 * ui.GetStyle().FramePadding[1] + ui.GetStyle().ItemSpacing[1]
        self.click((left + 20, bottom + ui.GetStyle().WindowPadding[1] + (row + 0.4) * pitch))

    def enter(self, label, text):
        """Ctrl+click makes a slider a text field, and selects the text of either."""
        self.hands.key("ctrl", True)
        self.click(label, 0.1)
        self._tap("a")
        self.hands.key("ctrl", False)
        self.wait(2)
        ui.GetIO().ConfigInputTrickleEventQueue = False  # or each letter would take a frame
        self.hands.type(text)
        self.wait(2)
        ui.GetIO().ConfigInputTrickleEventQueue = True
        self._tap("enter")
        self.wait(2)

    def place_of(self, vertex):
        editor = self.window.session.editor
        return tuple(on_screen(editor.playback.frame.skin[[vertex]] + editor.shift)[0])

    def look(self, name):
        """Save the window's picture, and give its pixels."""
        from PIL import Image

        pixels = np.array(ps.screenshot_to_buffer(transparent_bg=False, include_UI=True))[..., :3]
        Image.fromarray(pixels).save(f"{name}.png", compress_level=1)
        return pixels.astype(int)

    def _tap(self, key):
        self.hands.key(key, True)
        self.hands.key(key, False)
        self.wait(2)

    def _noting(self, widget):
        def noted(label, *args, **options):
            result = widget(label, *args, **options)
            self.places[label.split("##")[0] or label] = ui.GetItemRectMin(), ui.GetItemRectMax()
            return result

        return noted
