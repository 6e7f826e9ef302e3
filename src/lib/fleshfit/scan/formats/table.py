"""Clouds as a table, a row a point: text (XYZ, CSV, TXT, PTS) or NPY.

A header says which columns are which. Without one, the first three are the position, and three later ones that
have unit length are the normal.
"""

from __future__ import annotations

import io
import itertools
import math
import re
import tokenize
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from fleshfit.scan.formats import common
from fleshfit.scan.formats.common import Scan

_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_POSITION_NAME = re.compile(r"(?:p|points?|pos|position|coord|vertex)?[\W_]*([xyz])(?:[\W_].*)?")
_NORMAL_NAME = re.compile(r"(?:n|normal)[\W_]*([xyz])")
_UNIT = re.compile(r"\s*[(\[]\w*[)\]]")
_MAX_COLUMNS = 64


@dataclass(frozen=True)
class _Dialect:
    delimiter: str | None
    width: int

    def cells(self, line: str) -> list[str]:
        if self.delimiter == ",":
            return [cell.strip(' "') for cell in re.split(r',(?![^"]*"(?:,|$))' if '"' in line else ",", line)]
        return [cell.strip(' "') for cell in line.split(self.delimiter)]

    def numbers(self, lines: list[str], wanted: list[int]) -> np.ndarray:
        if self.delimiter != ",":
            lines = "\n".join(lines).replace(",", ".").split("\n")
        return common.numbers(lines, wanted, delimiter=self.delimiter)


def read_text_table(file: BinaryIO) -> Scan:
    with io.TextIOWrapper(file, "utf-8-sig", "replace") as text:
        lines = (line.rstrip() for line in text if line.strip(' \t\r\n,;"'))
        start = list(itertools.islice(lines, common.MAX_HEADER_LINES))
        first, dialect = _first_row(start)
        rows = (line for line in itertools.chain(start[first:], lines) if line[0] != "#")
        sample = [line for line in start[first:] if line[0] != "#"]
        wanted = _named_columns(start[:first], dialect) or _unnamed_columns(sample, dialect)
        table = common.stacked((dialect.numbers(chunk, wanted) for chunk in common.chunks(rows)), "points")
    return Scan(table[:, :3], None, table[:, 3:] if len(wanted) == 6 else None)


def _first_row(lines: list[str]) -> tuple[int, _Dialect]:
    """The first line with three numbers in it, and how it is divided."""
    for index, line in enumerate(lines):
        if line[0] == "#" or len(line) > 40 * _MAX_COLUMNS:
            continue
        for delimiter in (";", None, ","):
            cells = _Dialect(delimiter, 0).cells(line)
            count = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
            is_listed = delimiter is None and ", " in line
            if count >= 3 and count >= len([cell for cell in cells if cell]) - 2 and not is_listed:
                return index, _Dialect(delimiter, len(cells))
    raise ValueError("no row of three or more numbers near the top: each row must hold a point's x, y and z")


def _named_columns(headers: list[str], dialect: _Dialect) -> list[int] | None:
    for header in reversed(headers):
        names = [name.lower() for name in dialect.cells(_UNIT.sub("", header[: 40 * _MAX_COLUMNS]).lstrip("#/"))]
        position, normal = (
            {found[1]: index for index, name in reversed(list(enumerate(names))) if (found := kind.fullmatch(name))}
            for kind in (_POSITION_NAME, _NORMAL_NAME)
        )
        if len(position) == 3:
            # Split at blanks, a header may have lost the empty name of an index column.
            shift = 1 if dialect.delimiter is None and header[0] == "\t" else 0
            if dialect.width > len(names) + shift and dialect.delimiter == "," and dialect.width == 2 * len(names):
                raise ValueError("commas divide both the columns and the decimals: save it with decimal points")
            return [columns[axis] + shift for columns in (position, normal) if len(columns) == 3 for axis in "xyz"]
    return None


def _unnamed_columns(sample: list[str], dialect: _Dialect) -> list[int]:
    numeric = [index for index, cell in enumerate(dialect.cells(sample[0])) if _NUMBER.fullmatch(cell)]
    return [numeric[index] for index in _guessed_columns(dialect.numbers(sample, numeric))]


def _guessed_columns(sample: np.ndarray) -> list[int]:
    is_numbered = sample.shape[1] > 3 and (np.diff(sample[:, 0]) == 1).all()
    position = [1, 2, 3] if is_numbered else [0, 1, 2]
    for first in range(position[-1] + 1, sample.shape[1] - 2):
        if (abs(np.linalg.norm(sample[:, first : first + 3], axis=1) - 1) < 0.01).mean() > 0.99:
            return [*position, first, first + 1, first + 2]
    return position


def read_npy(file: BinaryIO) -> Scan:
    """(points, 3 or more), its transpose, or a depth camera's (height, width, 3)."""
    try:
        read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, is_fortran, kind = read(file)
    except (ValueError, SyntaxError, TypeError, tokenize.TokenError) as error:
        raise ValueError("not an NPY file, or cut off inside the header") from error
    is_transposed = len(shape) == 2 and shape[0] < shape[1]
    if kind.kind not in "fiu" or len(shape) < 2 or not 3 <= shape[0 if is_transposed else -1] <= _MAX_COLUMNS:
        raise ValueError(f"holds {kind} of shape {shape}, where numbers of shape (points, 3) are needed")
    count = common.checked_count(shape[1] if is_transposed else math.prod(shape[:-1]), "points")
    row = np.dtype((kind, shape[0 if is_transposed else -1]))
    table = common.binary_rows(file, row, count, "points").reshape(shape, order="F" if is_fortran else "C")
    table = table.T if is_transposed else table.reshape(count, shape[-1])
    wanted = _guessed_columns(table[:1000].astype(float)) if count else [0, 1, 2]
    return Scan(table[:, wanted[:3]], None, table[:, wanted[3:]] if len(wanted) == 6 else None)
