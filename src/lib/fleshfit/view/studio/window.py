"""The studio's window and its loop: take in edits, simulate a frame, draw it."""

import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polyscope as ps
from threadpoolctl import ThreadpoolController

from fleshfit.view.studio.file_panel import FilePanel
from fleshfit.view.studio.flesh_panel import flesh_panel
from fleshfit.view.studio.pointer import Pointer
from fleshfit.view.studio.scene import Scene
from fleshfit.view.studio.session import Session
from fleshfit.view.studio.survey_panel import survey_panel
from fleshfit.view.studio.survey_scene import SurveyScene
from fleshfit.view.studio.widgets import FAINT, PLAIN, WARNING, say, ui

FRAME_SECONDS = 1 / 30
DRAG_SECONDS = 0.2  # between updates of the simulation while a slider is dragged
FLESH, SURVEY, FILES = "Flesh", "Scan and tape", "Files"
_PANEL_WIDTH = 21  # in font heights
_PANEL = ui.ImGuiWindowFlags_NoTitleBar | ui.ImGuiWindowFlags_NoResize | ui.ImGuiWindowFlags_NoMove


class Window:
    """Needs `open_display` first."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.scene: Scene | SurveyScene = Scene(session.editor)
        self.seconds: deque[tuple[float, float]] = deque(maxlen=30)  # of simulating and drawing the latest frames
        self._files, self._pointer = FilePanel(session, self._later), Pointer()
        self._jobs: list[Callable[[], None]] = []
        self._editor: object = None
        self._tab = FLESH
        self._t_pose, self._dragging, self._applied = False, False, 0.0
        self._threads = ThreadpoolController()
        ps.set_user_callback(self._build)
        ps.set_files_dropped_callback(self._dropped)

    def run(self) -> None:
        while not ps.window_requests_close():
            began = time.perf_counter()
            self.tick()
            time.sleep(max(began + FRAME_SECONDS - time.perf_counter(), 0))

    def tick(self) -> None:
        with self._threads.limit(limits=1):  # a second BLAS thread would spin between frames
            self._tick()

    def _tick(self) -> None:
        session = self.session
        if self._jobs:
            ps.frame_tick()
            with session.reporting():
                self._jobs.pop(0)()
        began = time.perf_counter()
        self._choose_scene()
        with session.reporting():
            if not self._dragging:
                session.settle()
            elif began > self._applied + DRAG_SECONDS:
                session.editor.apply()
                self._applied = time.perf_counter()
        if isinstance(self.scene, Scene):
            with session.reporting():
                session.editor.playback.advance()
        simulated = time.perf_counter()
        if isinstance(self.scene, Scene):
            self.scene.update()
        ps.frame_tick()
        self.seconds.append((simulated - began, time.perf_counter() - simulated))

    def _later(self, message: str, job: Callable[[], None]) -> None:
        self.session.tell(message)
        self._jobs.append(job)

    def _dropped(self, paths: list[str]) -> None:
        for path in paths:
            self._files.open(Path(path))

    def _choose_scene(self) -> None:
        editor, scene = self.session.editor, self.scene
        if editor is not self._editor:
            self._editor, self._t_pose = editor, False
            self._tab = FLESH if editor.subject.points is None else SURVEY
        if self._tab == FLESH and not (isinstance(scene, Scene) and scene.editor is editor):
            self.scene = Scene(editor)
        elif self._tab == SURVEY and not (
            isinstance(scene, SurveyScene) and (scene.subject, scene.t_pose) == (editor.subject, self._t_pose)
        ):
            self.scene = SurveyScene(editor.subject, self._t_pose)

    def _build(self) -> None:
        session, em = self.session, ui.GetFontSize()
        self._files.follow()
        ui.SetNextWindowPos((0, 0))
        ui.SetNextWindowSize((_PANEL_WIDTH * em, ps.get_window_size()[1]))
        ui.SetNextWindowBgAlpha(1)
        ui.Begin("studio", _PANEL)
        ui.PushItemWidth(0.5 * _PANEL_WIDTH * em)
        self._build_tabs()
        self._files.build_saving()
        ui.PopItemWidth()
        ui.End()
        self._build_status()
        self._dragging = ui.IsAnyItemActive()
        if isinstance(self.scene, Scene):
            with session.reporting():
                self._pointer.handle(session.editor)
        else:
            self.scene.overlay()

    def _build_status(self) -> None:
        """In the corner of the picture, where the panel's scrolling cannot hide it."""
        session = self.session
        ui.SetNextWindowPos(ps.get_window_size(), pivot=(1, 1))
        ui.SetNextWindowSize((_PANEL_WIDTH * ui.GetFontSize(), 0))
        ui.SetNextWindowBgAlpha(1)
        ui.Begin("status", _PANEL)
        if session.message:
            say(session.message, WARNING if session.failed else PLAIN)
        if isinstance(self.scene, Scene):
            say("Click the body to pick a point. Hold the right button on it to poke.", FAINT)
        solving, drawing = np.median(self.seconds or [(0, 0)], axis=0)
        rate = 1 / max(solving + drawing, FRAME_SECONDS)
        say(f"{rate:.0f} frames/s: simulating {1e3 * solving:.0f} ms, drawing {1e3 * drawing:.0f} ms", FAINT)
        ui.End()

    def _build_tabs(self) -> None:
        builders = {FLESH: lambda: flesh_panel(self.session), SURVEY: self._build_survey, FILES: self._files.build}
        for name in builders:
            if ui.RadioButton(name, name == self._tab):
                self._tab = name
            ui.SameLine()
        ui.NewLine()
        ui.Separator()
        builders[self._tab]()

    def _build_survey(self) -> None:
        if isinstance(self.scene, SurveyScene):
            self._t_pose = survey_panel(self.scene)
