"""Where edits go. No file is replaced unasked, and edits not yet saved are always in a file of their own."""

import os
import shlex
from itertools import count
from pathlib import Path

from fleshfit.body.stored import save_body
from fleshfit.core.errors import FileError
from fleshfit.core.files import cache_folder, sha256_of
from fleshfit.core.names import folder_name
from fleshfit.tissue.files import load_tissue, save_tissue
from fleshfit.tissue.parameters import Tissue
from fleshfit.view.studio.draft import same
from fleshfit.view.studio.subject import Subject


class WouldReplace(FileError):
    """Tissue is already there, and it is not what the studio last wrote."""


class Store:
    def __init__(self, subject: Subject, start: Tissue, path: Path | None = None) -> None:
        self._subject, self._saved = subject, start
        self._stem = folder_name(subject.name, "body")
        self.path = path or Path(f"{self._stem}_tissue.toml")
        self.body_file = subject.file
        self.rescue_file: Path | None = None
        self._rescued: Tissue | None = None
        self._written: dict[Path, str] = {}

    def is_saved(self, tissue: Tissue) -> bool:
        return same(tissue, self._saved)

    def save(self, tissue: Tissue, path: Path, replace: bool = False) -> None:
        """Also writes the body beside it, if the body has no file yet."""
        if os.path.lexists(path):
            try:
                load_tissue(path)
            except FileError as error:
                raise FileError(path, "is there already and is no tissue file; choose another name") from error
            if not replace and self._written.get(path.resolve()) != sha256_of(path):
                raise WouldReplace(path, "already holds tissue")
        save_tissue(path, tissue)
        self._written[path.resolve()] = sha256_of(path)
        self.path, self._saved = path, tissue
        self._keep_body(path.parent)
        self.keep(tissue)

    def keep(self, tissue: Tissue) -> None:
        """Bring the rescue file up to date, or remove it if there is nothing to rescue."""
        if self.rescue_file and not self._is_untouched(self.rescue_file):
            self.rescue_file = self._rescued = None  # the user has taken it over
        if self.is_saved(tissue):
            if self.rescue_file:
                self.rescue_file.unlink()
            self.rescue_file = self._rescued = None
        elif tissue is not self._rescued:
            try:
                self._rescue(tissue, self.rescue_file or _unused(self.path.parent, f"{self._stem}_unsaved", ".toml"))
            except FileError:
                self._rescue(tissue, _unused(cache_folder() / "studio", f"{self._stem}_unsaved", ".toml"))

    def opened(self, tissue: Tissue, path: Path) -> None:
        self._saved, self.path = tissue, path

    def hand_over(self) -> Path | None:
        """The rescue file, if there is one. From now on it is the user's."""
        kept, self.rescue_file, self._rescued = self.rescue_file, None, None
        return kept

    def command(self, name: str, tissue_file: Path, *more: str) -> str:
        """The command line that takes this body and that tissue further."""
        return shlex.join(["fleshfit", name, str(self.body_file), *more, "--tissue", str(tissue_file)])

    def _rescue(self, tissue: Tissue, path: Path) -> None:
        save_tissue(path, tissue)
        self.rescue_file, self._rescued, self._written[path] = path, tissue, sha256_of(path)
        self._keep_body(path.parent)

    def _is_untouched(self, path: Path) -> bool:
        saved_there = path.resolve() == self.path.resolve()
        return not saved_there and path.is_file() and sha256_of(path) == self._written[path]

    def _keep_body(self, folder: Path) -> None:
        if self.body_file is None:
            path = _unused(folder, self._stem, ".npz")
            save_body(path, self._subject.body)
            self.body_file = path


def _unused(folder: Path, stem: str, suffix: str) -> Path:
    paths = (folder / f"{stem}{f'_{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))
