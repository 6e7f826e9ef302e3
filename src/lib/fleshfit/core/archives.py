"""NumPy archives: read without running code or trusting their headers, and written with a format version."""

from __future__ import annotations

import math
import tokenize
import zipfile
import zlib
from collections.abc import Collection, Mapping
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike, atomic_path, checked_file

MAX_ARCHIVE_BYTES = 2_000_000_000
# All that zipfile and NumPy's header parser raise on damaged bytes.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ValueError,
    EOFError,
    OSError,
    RuntimeError,
    SyntaxError,
    tokenize.TokenError,
)


def read_arrays(
    path: PathLike, keys: Collection[str] | None = None, max_bytes: int = MAX_ARCHIVE_BYTES
) -> dict[str, np.ndarray]:
    """Those of `keys` (default: all) that an npz file has. Arrays of Python objects are left unread."""
    arrays = {}
    budget = max_bytes
    try:
        with zipfile.ZipFile(checked_file(path, max_bytes)) as archive:
            for member in archive.namelist():
                key = member.removesuffix(".npy")
                if key == member or (keys is not None and key not in keys):
                    continue
                with archive.open(member) as file:
                    shape, dtype = _header(file)
                    if dtype.hasobject:
                        continue
                    budget -= math.prod(shape) * dtype.itemsize
                    if budget < 0:
                        raise FileError(path, f"'{key}' takes the arrays past the limit of {max_bytes / 1e6:,.0f} MB")
                    file.seek(0)
                    arrays[key] = npy.read_array(file, allow_pickle=False)
    except _DAMAGE as error:
        raise FileError(path, f"not an npz archive, or cut off or damaged ({error})") from error
    return arrays


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    return shape, dtype


def write_arrays(path: PathLike, arrays: Mapping[str, Any]) -> None:
    """Write a compressed npz file. The same arrays always give the same bytes."""
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for key, value in arrays.items():
            member = zipfile.ZipInfo(f"{key}.npy")
            member.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as file:
                npy.write_array(file, np.asarray(value), allow_pickle=False)


def write_versioned(path: PathLike, kind: str, version: int, arrays: Mapping[str, Any]) -> None:
    write_arrays(path, {"format": f"fleshfit {kind}", "format_version": version, **arrays})


def read_versioned(path: PathLike, kind: str, version: int, required: Collection[str] = ()) -> dict[str, np.ndarray]:
    """The arrays of a file that `write_versioned` wrote with this kind, at this version or an earlier one."""
    arrays = read_arrays(path)
    if str(arrays.get("format")) != f"fleshfit {kind}":
        raise FileError(path, f"not a fleshfit {kind} file")
    found = str(arrays.get("format_version"))
    if found not in {str(known) for known in range(1, version + 1)}:
        raise FileError(path, f"has format version {found}, and this fleshfit reads up to {version}: upgrade fleshfit")
    if missing := [key for key in required if key not in arrays]:
        raise FileError(path, f"lacks {', '.join(missing)}")
    return arrays
