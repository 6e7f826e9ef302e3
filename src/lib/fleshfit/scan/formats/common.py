"""What the readers share: their result, the size limits, headers, binary records and polygons."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

MAX_POINTS = 20_000_000
MAX_TRIANGLES = 40_000_000
MAX_CORNERS = 255  # of one polygon
MAX_HEADER_LINES = 1_000


@dataclass(frozen=True, eq=False)
class Scan:
    """A mesh or a bare cloud, in the file's own unit and axes."""

    points: np.ndarray  # (points, 3)
    faces: np.ndarray | None = None  # (triangles, 3)
    normals: np.ndarray | None = None  # (points, 3), if the file has them


def checked_count(count: int | str, what: str) -> int:
    """A number of "points" or "triangles", refused if negative or past the limit."""
    limit = MAX_POINTS if what == "points" else MAX_TRIANGLES
    if not str(count).isdecimal():
        raise ValueError(f"the header gives {count!r:.40} as the number of {what}")
    if int(count) > limit:
        raise ValueError(f"has {int(count):,} {what}; the limit is {limit:,}")
    return int(count)


def header_lines(file: BinaryIO) -> Iterator[list[str]]:
    """The words of each line that is not blank or a # comment. The caller stops where the header ends."""
    for _ in range(MAX_HEADER_LINES):
        if not (line := file.readline(10_000)):
            raise ValueError("cut off inside the header")
        if words := line.decode("utf-8-sig", "replace").partition("#")[0].split():
            yield words
    raise ValueError(f"the header does not end within {MAX_HEADER_LINES:,} lines")


def bytes_left(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size - file.tell()


def binary_rows(file: BinaryIO, row: np.dtype, count: int, what: str) -> np.ndarray:
    """`count` records. Nothing is allocated unless the file really holds them."""
    if count * row.itemsize > bytes_left(file):
        raise ValueError(
            f"cut off: the header announces {count:,} {what}, and {bytes_left(file) // row.itemsize:,} follow"
        )
    return np.fromfile(file, row, count)


def columns(rows: np.ndarray, names: Sequence[str]) -> np.ndarray:
    return np.stack([rows[name] for name in names], axis=1, dtype=float)


def stacked(blocks: Iterable[np.ndarray], what: str) -> np.ndarray:
    """Blocks of "points" or "triangles" as one array; stops as soon as they pass the limit."""
    kept, count = [], 0
    for block in blocks:
        count = checked_count(count + len(block), what)
        kept.append(block)
    return kept[0] if len(kept) == 1 else np.concatenate(kept) if kept else np.empty((0, 3))


def fan(polygons: np.ndarray) -> np.ndarray:
    """(polygons, corners) to triangles."""
    if polygons.shape[1] < 3:
        return np.empty((0, 3), np.int32)
    corners = np.arange(1, polygons.shape[1] - 1)
    checked_count(len(polygons) * len(corners), "triangles")
    if not (polygons.min() >= 0 and polygons.max() < MAX_POINTS):
        raise ValueError("cut off or damaged: a face names a point outside the file")
    polygons = polygons.astype(np.int32)
    return (
        polygons if len(corners) == 1 else polygons[:, np.stack([0 * corners, corners, corners + 1], 1)].reshape(-1, 3)
    )
