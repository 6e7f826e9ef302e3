"""Knowing when a step need not run again: its inputs, settings and code are unchanged, and so are its outputs."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import fleshfit
from fleshfit.core.files import sha256_of, write_json

_PACKAGE = Path(fleshfit.__file__).parent


@dataclass(frozen=True)
class Stamp:
    folder: Path
    step: str
    key: str

    @property
    def path(self) -> Path:
        return self.folder / f".{self.step}.stamp"

    def is_current(self) -> bool:
        try:
            stored = json.loads(self.path.read_bytes())
            outputs = stored["outputs"].items()
            return stored["key"] == self.key and all(sha256_of(self.folder / name) == sha for name, sha in outputs)
        except OSError, ValueError, KeyError:
            return False

    def record(self, outputs: Iterable[Path]) -> None:
        hashes = {path.relative_to(self.folder).as_posix(): sha256_of(path) for path in outputs if path.is_file()}
        write_json(self.path, {"key": self.key, "outputs": hashes})


def fingerprint(*parts: object) -> str:
    """A hash of values by their `repr`, and of paths by their content."""
    described = [_content(part) if isinstance(part, Path) else repr(part) for part in parts]
    return hashlib.sha256(ascii(described).encode()).hexdigest()


@cache
def code_fingerprint(*parts: str) -> str:
    """A hash of these folders and files of the package, data files included."""
    paths = (path for part in parts for path in [_PACKAGE / part, *(_PACKAGE / part).rglob("*")])
    return fingerprint(*sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts))


def _content(path: Path) -> str:
    try:
        return sha256_of(path)
    except OSError as error:  # the step itself will name the cause
        return str(error)
