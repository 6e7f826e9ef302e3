"""The lines of a text format as numbers, a block at a time, so that the text is never held whole."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np

from fleshfit.scan.formats import common
from fleshfit.scan.formats.text_kernel import BLANKS, EMPTY, split

BLOCK_BYTES = 1 << 19
_MAX_LINE_BYTES = 1_000_000


@dataclass(frozen=True, eq=False)
class Lines:
    data: bytes
    values: np.ndarray  # of all cells in `data`
    places: np.ndarray  # (lines, 3): first byte, first cell, number of cells

    @classmethod
    def of(cls, data: bytes, delimiter: str | None = None) -> Lines:
        data = (data if data.isascii() else data.replace("−".encode(), b"-").removeprefix(codecs.BOM_UTF8)) + b"\n\n"
        return cls(data, *split(np.frombuffer(data, np.uint8), ord(delimiter) if delimiter else BLANKS))

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, chosen: slice | np.ndarray) -> Lines:
        return replace(self, places=self.places[chosen])

    @property
    def sizes(self) -> np.ndarray:
        return self.places[:, 2]

    def start_with(self, *starts: bytes) -> np.ndarray:
        """Which lines begin with one of these pairs of bytes."""
        pairs = np.ndarray(len(self.data) - 1, "<u2", self.data, strides=(1,))[self.places[:, 0]]
        return np.logical_or.reduce([pairs == int.from_bytes(start, "little") for start in starts])

    def quoted(self, line: int) -> str:
        start = self.places[line, 0]
        return repr(self.data[start : start + 60].splitlines()[0].decode(errors="replace"))

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """(lines, columns). Where all are empty, which is how pandas writes an unseen point, they are NaN."""
        table = self.values.take(self.places[:, 1:2] + np.array(columns), mode="clip")
        is_wrong = self.sizes <= max(columns)
        if (is_gap := table <= EMPTY).any():
            is_unseen = (table == EMPTY).all(axis=1)
            table[is_unseen] = np.nan
            is_wrong |= is_gap.any(axis=1) & ~is_unseen
        if is_wrong.any():
            line = self.quoted(int(is_wrong.argmax()))
            raise ValueError(f"cut off or damaged: a number is missing or unreadable in the line {line}")
        return table

    def polygons(self, sizes: np.ndarray, first: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each number of corners from 3 up: which lines have it, and their corners, from column `first` on."""
        if not (sizes <= common.MAX_CORNERS).all():
            raise ValueError(f"has a face with {sizes.max():,.0f} corners; the limit is {common.MAX_CORNERS}")
        sizes = np.maximum(sizes, 0).astype(int)
        for size in 3 + np.flatnonzero(np.bincount(sizes)[3:]):
            chosen = sizes == size
            yield chosen, self[chosen].numbers(range(first, first + size))


class TextReader:
    """The rest of a file."""

    def __init__(self, file: BinaryIO, delimiter: str | None = None) -> None:
        self._blocks = (Lines.of(block, delimiter) for block in _blocks(file))
        self._left: Lines | None = None

    def __iter__(self) -> Iterator[Lines]:
        return filter(len, self._blocks)

    def take(self, count: int, what: str) -> Iterator[Lines]:
        seen = 0
        while seen < count:
            lines = self._left or next(iter(self), None)
            if lines is None:
                raise ValueError(f"cut off: the header announces {count:,} {what}, and {seen:,} follow")
            self._left = lines[count - seen :]
            yield lines[: count - seen]
            seen += len(lines)

    def points(self, count: int, columns: Sequence[int]) -> np.ndarray:
        return common.stacked((lines.numbers(columns) for lines in self.take(count, "points")), "points")

    def triangles(self, count: int, column: int = 0) -> np.ndarray:
        """From `count` lines of the form "3 a b c", as in PLY and OFF."""
        blocks = (
            common.fan(polygons)
            for lines in self.take(count, "faces")
            for _, polygons in lines.polygons(lines.numbers([column])[:, 0], column + 1)
        )
        return common.stacked(blocks, "triangles")


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    rest = b""
    while block := file.read(BLOCK_BYTES):
        block = rest + block
        end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
        if len(rest := block[end:]) > _MAX_LINE_BYTES:
            raise ValueError(f"not text, or has a line of over {_MAX_LINE_BYTES:,} characters")
        yield block[:end]
    yield rest
