"""Checking files before they are read, and writing them whole or not at all."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Union

from fleshfit.core.errors import FileError, WriteError

PathLike = Union[str, "os.PathLike[str]"]
PARTIAL_PREFIX = ".partial-"


def checked_file(path: PathLike, max_bytes: int) -> Path:
    """The path, once it is known to be a readable file that is neither empty nor over the limit."""
    path = Path(path)
    try:
        if not path.is_file():
            raise FileError(path, "is a folder, not a file" if path.is_dir() else "no such file")
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    if size == 0:
        raise FileError(path, "the file is empty")
    if size > max_bytes:
        raise FileError(path, f"the file has {size / 1e6:,.0f} MB; the limit is {max_bytes / 1e6:,.0f} MB")
    return path


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch path with the same suffix, which replaces `path` if the block finishes."""
    path = Path(path)
    scratch = path.with_name(f"{PARTIAL_PREFIX}{os.urandom(6).hex()}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise WriteError(path, f"cannot be written: {error.strerror or error}") from error


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder inside `parent` while the block runs. Those that killed runs left there are removed."""
    from filelock import FileLock

    parent.mkdir(parents=True, exist_ok=True)
    for lock in parent.glob(f"{PARTIAL_PREFIX}*/lock"):
        with suppress(OSError):  # as is the timeout on a lock that is still held
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
    with TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=parent) as scratch, FileLock(Path(scratch, "lock")):
        Path(scratch, "files").mkdir()
        yield Path(scratch, "files")


def write_text(path: PathLike, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(text.encode(errors="replace"))  # a file's name need not be valid Unicode


def write_json(path: PathLike, content: Any) -> None:
    """Write JSON; NumPy scalars and arrays become numbers and lists."""
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, default=lambda value: value.tolist()) + "\n")


def sha256_of(path: PathLike) -> str:
    digest = hashlib.sha256()
    with Path(path).open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def cache_folder() -> Path:
    """Where downloads and other rebuildable files are kept: `FLESHFIT_CACHE`, or the user's cache."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("FLESHFIT_CACHE") or user_cache_path("fleshfit"))
