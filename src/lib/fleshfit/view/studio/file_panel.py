"""The widgets for opening and saving."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from fleshfit.body.model import SEXES
from fleshfit.view.studio.session import Session, typed_path
from fleshfit.view.studio.store import WouldReplace
from fleshfit.view.studio.widgets import FAINT, WARNING, button, choice, legible, say, ui

_SEXES: dict[str | None, str] = {None: "either", **{sex: sex for sex in SEXES}}


class FilePanel:
    def __init__(self, session: Session, later: Callable[[str, Callable[[], None]], None]) -> None:
        """`later` runs a slow job once its message has been drawn."""
        self._session, self._later = session, later
        self._texts = {"open": "", "measurements": "height=170cm weight=70kg", "save": ""}
        self._texts["references"] = legible(str(session.options.tissue.references or "references.toml"))
        self._sex: str | None = None
        self._follows: tuple[object, Path] | None = None
        self._to_replace: Path | None = None

    def open(self, path: Path) -> None:
        self._later(f"Opening {path.name}...", partial(self._session.open, path))

    def build(self) -> None:
        session = self._session
        say("Open a body, scan, motion or tissue file, or drop it on the window.", FAINT)
        if self._line("open", "Open"):
            with session.reporting():
                self.open(typed_path(self._texts["open"]))
        ui.SeparatorText("Start from measurements")
        self._sex = choice("Sex", _SEXES, self._sex)[1]
        if self._line("measurements", "Make body"):
            self._later("Making the body...", partial(session.start_from, self._texts["measurements"], self._sex))
        ui.SeparatorText("Add this body and its tissue to a reference file")
        self._texts["name"] = ui.InputText("Subject's name", self._texts["name"])[1]
        if self._line("references", "Add"):
            with session.reporting():
                session.add_as_reference(typed_path(self._texts["references"]), self._texts["name"])

    def follow(self) -> None:
        """Take the names from the subject and tissue file, when those change."""
        editor = self._session.editor
        if self._follows != (editor, editor.store.path):
            self._follows, self._to_replace = (editor, editor.store.path), None
            self._texts |= {"save": legible(str(editor.store.path)), "name": legible(editor.subject.name)}

    def build_saving(self) -> None:
        session, editor = self._session, self._session.editor
        ui.SeparatorText(
            "Tissue file" if editor.store.is_saved(editor.draft.tissue) else "Tissue file (edits not saved)"
        )
        with session.reporting():
            if self._to_replace is None:
                if self._line("save", "Save"):
                    self._save(typed_path(self._texts["save"]))
                return
            path = self._to_replace
            say(f"{path} already holds tissue.", WARNING)
            if button("Replace it"):
                self._to_replace = None
                session.save(path, replace=True)
            if button("Keep it", beside=True):
                self._to_replace = None

    def _save(self, path: Path) -> None:
        try:
            self._session.save(path)
        except WouldReplace as error:
            self._to_replace = Path(error.path)

    def _line(self, key: str, action: str) -> bool:
        """A text field with its button. True on a click, or on Enter."""
        ui.SetNextItemWidth(-5.5 * ui.GetFontSize())
        self._texts[key] = ui.InputText(f"##{key}", self._texts[key], max_str_len=4096)[1]
        entered = ui.IsItemDeactivated() and ui.IsKeyPressed(ui.ImGuiKey_Enter)
        return button(action, beside=True) or entered
