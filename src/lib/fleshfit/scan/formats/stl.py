"""STL, as text or binary. It stores each triangle's corners apart; equal ones are joined."""

from typing import BinaryIO

import numpy as np

from fleshfit.scan.formats import common
from fleshfit.scan.formats.common import Scan
from fleshfit.scan.formats.text import TextReader

_HEADER_BYTES = 84
_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read_stl(file: BinaryIO) -> Scan:
    start = file.read(512)
    # Some binary files begin with "solid" too, but only they hold zero bytes.
    if b"solid" in start[:80].lower() and b"\0" not in start:
        file.seek(0)
        return _joined(_text_corners(file))
    if len(start) < _HEADER_BYTES:
        raise ValueError("cut off inside the header")
    file.seek(_HEADER_BYTES)
    count = common.checked_count(int.from_bytes(start[80:_HEADER_BYTES], "little"), "triangles")
    return _joined(common.binary_rows(file, _TRIANGLE, count, "triangles")["corners"].reshape(-1, 3))


def _text_corners(file: BinaryIO) -> np.ndarray:
    blocks, last = [np.empty((0, 3), np.float32)], ""
    for lines in TextReader(file):
        last = lines.quoted(-1)
        blocks.append(lines[lines.start_with(b"ve", b"VE")].numbers((1, 2, 3)).astype(np.float32))
    corners = np.concatenate(blocks)
    if "endsolid" not in last.lower() or len(corners) % 3:
        raise ValueError("cut off or damaged: its triangles are not whole, or not followed by 'endsolid'")
    return corners


def _joined(corners: np.ndarray) -> Scan:
    """Sorting one 64-bit hash is many times faster than sorting rows, and two points as good as never share one."""
    key = np.zeros(len(corners), np.uint64)
    for axis in range(3):
        key ^= (corners[:, axis] + np.float32(0)).view(np.uint32)  # adding zero turns -0.0 into 0.0
        key *= np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(32)
    order = np.argsort(key)
    key = key[order]
    first = np.ones(len(key), bool)
    first[1:] = key[1:] != key[:-1]
    faces = np.empty(len(key), np.int32)
    faces[order] = np.cumsum(first, dtype=np.int32) - 1
    return Scan(corners[order[first]], faces.reshape(-1, 3))
