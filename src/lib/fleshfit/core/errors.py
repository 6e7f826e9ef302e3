"""Errors whose message is one line that a user can act on."""

from __future__ import annotations

import os


class FleshfitError(Exception):
    """Something the user can mend. The command prints it without a traceback."""


class FileError(FleshfitError):
    """A file that cannot be used, with the cause."""

    def __init__(self, path: str | os.PathLike[str], cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = " ".join(cause.split())

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class WriteError(FileError):
    """A result that could not be written: the machine's fault, not the input's."""
