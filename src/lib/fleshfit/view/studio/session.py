"""All that a user can open, save and add in the studio, with the messages that tell of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from fleshfit.core.archives import read_arrays
from fleshfit.core.errors import FleshfitError
from fleshfit.core.files import PathLike
from fleshfit.motion.builtin import BUILTIN
from fleshfit.motion.loading import load_motion
from fleshfit.motion.motion import Motion
from fleshfit.tissue.default import TissueSettings
from fleshfit.tissue.files import load_tissue
from fleshfit.tissue.references import Reference, add_reference
from fleshfit.view.studio.editor import Editor
from fleshfit.view.studio.subject import Subject, measured_subject, scanned_subject, stored_subject


@dataclass(frozen=True)
class StudioOptions:
    model: Path | None = None
    joint_map: Path | None = None
    tissue: TissueSettings = field(default_factory=TissueSettings)


class Session:
    def __init__(
        self,
        subject: Subject,
        motion: PathLike = "jump",
        tissue_file: Path | None = None,
        options: StudioOptions | None = None,
    ) -> None:
        self.options = options or StudioOptions()
        self.motions: list[str] = list(dict.fromkeys([*BUILTIN, str(motion)]))
        self.motion = str(motion)
        self.message, self.failed = "", False
        self._left_unsaved: list[str] = []
        self.editor = self._editor(subject, tissue_file)

    def tell(self, message: str, failed: bool = False) -> None:
        self.message, self.failed = message, failed

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """What the user can mend becomes the message, and the session goes on."""
        try:
            yield
        except FleshfitError as error:
            self.tell(str(error), failed=True)
        except OSError as error:
            self.tell(f"{error.filename}: {error.strerror}", failed=True)

    def settle(self) -> None:
        """End an edit: it becomes one step to undo, is kept on disk, and reaches the simulation."""
        editor = self.editor
        editor.draft.commit()
        try:
            editor.store.keep(editor.draft.tissue)
        finally:
            editor.apply()

    def open(self, path: Path) -> None:
        """A body, a scan, a motion or a tissue file."""
        suffix = path.suffix.lower()
        if suffix == ".toml":
            self.editor.draft.commit()
            tissue = load_tissue(path)
            left = self._leave()
            self.editor.draft.tissue = tissue
            self.editor.store.opened(tissue, path)
            self.tell(" ".join([f"Opened {path}.", *left]))
        elif suffix == ".bvh" or (suffix == ".npz" and read_arrays(path, ["poses"])):
            self.play(str(path))
        elif suffix == ".npz":
            self._change_to(stored_subject(path, self.options.model))
        else:
            self._change_to(scanned_subject(path, model=self.options.model))

    def start_from(self, measurements: str, sex: str | None = None) -> None:
        """From text such as "height=170cm, waist=80cm"."""
        from fleshfit.measure.quantities import parse_measurement_line

        self._change_to(measured_subject(parse_measurement_line(measurements), sex, self.options.model))

    def play(self, motion: str) -> None:
        loaded = self._motion(motion, self.editor.subject)
        self.motion, self.motions = motion, list(dict.fromkeys([*self.motions, motion]))
        self.tell("")
        self.editor.playback.set_motion(loaded)

    def save(self, path: Path, replace: bool = False) -> None:
        """Raises `WouldReplace` rather than replace tissue that it did not write."""
        store, path = self.editor.store, path if path.suffix else path.with_name(f"{path.name}.toml")
        store.save(self.editor.draft.tissue, path, replace)
        mapped = ["--joint-map", str(self.options.joint_map)] if self.options.joint_map else []
        self.tell(f"Saved. Next: {store.command('simulate', path, self.motion, *mapped, '--out', 'out/sim')}")

    def add_as_reference(self, path: Path, name: str) -> None:
        if not name.strip():
            raise FleshfitError("the subject needs a name")
        body = self.editor.subject.body
        add_reference(path, Reference.of(name.strip(), body, self.editor.draft.tissue, "set in the studio"), body.model)
        self.tell(f"Added {name.strip()} to {path}. Use it with --references.")

    def close(self) -> list[str]:
        """A line for each set of edits that was left unsaved."""
        self._leave()
        return self._left_unsaved

    def _leave(self) -> list[str]:
        store = self.editor.store
        store.keep(self.editor.draft.tissue)
        kept = store.hand_over()
        lines = [f"Unsaved edits are kept. To go on: {store.command('studio', kept)}"] if kept else []
        self._left_unsaved += lines
        return lines

    def _change_to(self, subject: Subject) -> None:
        editor = self._editor(subject)
        self.tell(" ".join([self.message, *self._leave()]).strip(), self.failed)
        self.editor = editor

    def _editor(self, subject: Subject, tissue_file: Path | None = None) -> Editor:
        tissue = None if tissue_file is None else load_tissue(tissue_file)
        editor = Editor(subject, self._motion(self.motion, subject), self.options.tissue, tissue, tissue_file)
        doubts = [doubt for doubt in (subject.note, editor.suggestion.report().get("tissue_warning")) if doubt]
        self.tell("; ".join(doubts), failed=bool(doubts))
        return editor

    def _motion(self, source: str, subject: Subject) -> Motion:
        return load_motion(source, subject.body.shaped, joint_map=self.options.joint_map)


def typed_path(text: str) -> Path:
    """As people paste it: perhaps in quotes, or from their home folder."""
    text = text.strip().strip("\"'")
    if not Path(text).name:
        raise FleshfitError("type the name of a file")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises on an unknown user)
