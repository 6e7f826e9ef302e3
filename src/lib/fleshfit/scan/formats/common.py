"""What the readers share: their result, the size limits, blocks of numbers, and polygons."""

from __future__ import annotations

import io
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

MAX_POINTS = 20_000_000
MAX_TRIANGLES = 40_000_000
MAX_CORNERS = 255  # of one polygon
MAX_HEADER_LINES = 1_000
CHUNK_LINES = 200_000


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
    """The words of each line that is not blank. The caller stops where the header ends."""
    for _ in range(MAX_HEADER_LINES):
        if not (line := file.readline(10_000)):
            raise ValueError("cut off inside the header")
        if words := line.decode("utf-8-sig", "replace").split():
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


def text_lines(file: BinaryIO) -> Iterator[str]:
    """The rest of the file as stripped lines, without blank ones and # comments."""
    with io.TextIOWrapper(file, "utf-8-sig", "replace") as text:
        yield from (line for line in map(str.strip, text) if line and line[0] != "#")


def chunks(lines: Iterable[str], count: int | None = None, what: str = "") -> Iterator[list[str]]:
    """Lists of lines small enough to hold as text: all of them, or exactly `count`."""
    wanted, seen = itertools.islice(lines, count), 0
    while chunk := list(itertools.islice(wanted, CHUNK_LINES)):
        seen += len(chunk)
        if count is not None and seen < count and len(chunk) < CHUNK_LINES:
            break
        yield chunk
    if count is not None and seen < count:
        raise ValueError(f"cut off: the header announces {count:,} {what}, and {seen:,} follow")


def numbers(
    lines: Sequence[str], wanted: Sequence[int], dtype: type = float, delimiter: str | None = None
) -> np.ndarray:
    """The wanted columns of some lines, (lines, columns). An error quotes the first line that lacks them."""
    try:
        return np.loadtxt(lines, dtype, delimiter=delimiter, usecols=wanted, ndmin=2, quotechar='"', comments=None)
    except (ValueError, OverflowError):
        if len(lines) == 1:
            raise ValueError(
                f"cut off or damaged: a number is missing or unreadable in the line {lines[0][:60]!r}"
            ) from None
    half = len(lines) // 2
    return np.concatenate([numbers(part, wanted, dtype, delimiter) for part in (lines[:half], lines[half:])])


def text_rows(lines: Iterable[str], count: int, wanted: Sequence[int]) -> np.ndarray:
    return stacked((numbers(chunk, wanted) for chunk in chunks(lines, count, "points")), "points")


def stacked(blocks: Iterable[np.ndarray], what: str) -> np.ndarray:
    """Blocks of "points" or "triangles" as one array; stops as soon as they pass the limit."""
    kept, count = [], 0
    for block in blocks:
        count = checked_count(count + len(block), what)
        kept.append(block)
    return np.concatenate(kept) if kept else np.empty((0, 3))


def fan(polygons: np.ndarray) -> np.ndarray:
    """(polygons, corners) to triangles."""
    corners = np.arange(1, polygons.shape[1] - 1)
    checked_count(len(polygons) * len(corners), "triangles")
    return polygons[:, np.stack([0 * corners, corners, corners + 1], axis=1)].reshape(-1, 3)


def polygons_by_size(lines: list[str], sizes: np.ndarray, first: int = 1) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each number of corners: which lines have it, and their corners, which start in column `first`."""
    if sizes.max() > MAX_CORNERS:
        raise ValueError(f"has a face with {sizes.max():,} corners; the limit is {MAX_CORNERS}")
    for size in np.unique(sizes[sizes >= 3]):
        chosen = sizes == size
        yield chosen, numbers(list(itertools.compress(lines, chosen.tolist())), range(first, first + size), np.int32)


def counted_polygons(lines: Iterable[str], count: int, column: int = 0) -> np.ndarray:
    """Triangles from `count` lines of the form "3 a b c", as in PLY and OFF."""
    return stacked(
        (
            fan(polygons)
            for chunk in chunks(lines, count, "faces")
            for _, polygons in polygons_by_size(chunk, numbers(chunk, [column], np.int32)[:, 0], column + 1)
        ),
        "triangles",
    )
