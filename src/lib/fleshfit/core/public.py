"""Where the public scans, motions and ANSUR II are kept. `fleshfit download` fills the folder."""

from __future__ import annotations

import os
from pathlib import Path

from fleshfit.core.errors import FileError


def public_folder() -> Path:
    """`FLESHFIT_PUBLIC`, or `public` in the working folder."""
    return Path(os.environ.get("FLESHFIT_PUBLIC") or "public")


def public_file(name: str) -> Path:
    """A file of the catalogue, such as `scans/male_base.glb`, which must already be there."""
    path = public_folder() / name
    if not path.is_file():
        raise FileError(path, "no such file; run `fleshfit download`, or set FLESHFIT_PUBLIC to the folder that has it")
    return path
