"""Clouds as a table, a row a point: text (XYZ, CSV, TXT, PTS) or NPY.

A header says which columns are which. Without one, the first three are the position, and three later ones that
have unit length are the normal.
"""

import codecs
import csv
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
from fleshfit.scan.formats.text import Lines, TextReader

_NUMBER = re.compile(r"[-−+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_POSITION_NAME = re.compile(r"(?:p|points?|pos|position|coord|vertex)?[\W_]*([xyz])(?:[\W_].*)?")
_NORMAL_NAME = re.compile(r"(?:n|normal)[\W_]*([xyz])")
_UNIT = re.compile(r"\s*[(\[]\w*[)\]]")
_MAX_COLUMNS = 64
_MAX_LINE = 2_000
_START_BYTES = 500_000


@dataclass(frozen=True)
class _Dialect:
    delimiter: str | None

    def cells(self, line: str) -> list[str]:
        if self.delimiter is None:
            return line.split()
        return [cell.strip() for cell in next(csv.reader([line[:_MAX_LINE]], delimiter=self.delimiter))]

    def number_columns(self, line: str) -> list[int]:
        return [index for index, cell in enumerate(self.cells(line[:_MAX_LINE])) if _NUMBER.fullmatch(cell)]


def read_text_table(file: BinaryIO) -> Scan:
    raw = file.read(_START_BYTES).splitlines(keepends=True)[: common.MAX_HEADER_LINES]
    if raw[0].startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError("is UTF-16 text: save it as UTF-8")
    start = [line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in raw]
    first, dialect, columns = _first_row(start)
    sample = Lines.of(b"".join(raw[first:-1]), dialect.delimiter)  # the last line may not be whole
    wanted = _named_columns(start[:first], start[first], dialect) or _unnamed_columns(sample, columns)
    _refuse_thousands(start[first:-1], wanted[:3], dialect)
    file.seek(sum(map(len, raw[:first])))
    table = common.stacked((lines.numbers(wanted) for lines in TextReader(file, dialect.delimiter)), "points")
    return Scan(table[:, :3], None, table[:, 3:] if len(wanted) == 6 else None)


def _first_row(lines: list[str]) -> tuple[int, _Dialect, list[int]]:
    """Where the points begin, their dialect and their columns of numbers, which two lines running must share."""
    rows = [(index, line) for index, line in enumerate(lines) if line.strip(' \t,;"')[:1] not in "#"]
    for (index, line), (_, following) in itertools.pairwise(rows):
        for dialect in map(_Dialect, (";", "\t", ",", None)):
            columns = dialect.number_columns(line)
            # "1,5 2,5 3,5 ..." has decimal commas, whatever lies between its later commas.
            is_split_decimal = dialect.delimiter == "," and re.fullmatch(r"\s*(?:[^\s,]+,\d[^\s,]*\s+){2}.*", line)
            if len(columns) >= 3 and columns == dialect.number_columns(following) and not is_split_decimal:
                above = lines[index - 1] if index else ""
                is_broken_row = (
                    len(dialect.cells(above)) == len(dialect.cells(line)) and len(dialect.number_columns(above)) > 1
                )
                return index - is_broken_row, dialect, columns
    raise ValueError("no rows of three or more numbers near the top: each row must hold a point's x, y and z")


def _named_columns(headers: list[str], row: str, dialect: _Dialect) -> list[int] | None:
    for header in reversed(headers):
        names = dialect.cells(_UNIT.sub("", header[:_MAX_LINE]).lstrip("#/").lower())
        position, normal = (
            {found[1]: index for index, name in reversed(list(enumerate(names))) if (found := kind.fullmatch(name))}
            for kind in (_POSITION_NAME, _NORMAL_NAME)
        )
        if len(position) == 3:
            if dialect.delimiter == "," and len(dialect.cells(row)) == 2 * len(names):
                raise ValueError("commas divide both the columns and the decimals: save it with decimal points")
            return [columns[axis] for columns in (position, normal) if len(columns) == 3 for axis in "xyz"]
    return None


def _unnamed_columns(sample: Lines, columns: list[int]) -> list[int]:
    return [columns[index] for index in _guessed_columns(sample.numbers(columns))]


def _refuse_thousands(sample: list[str], position: list[int], dialect: _Dialect) -> None:
    """Beside whole numbers such as 448, "1,006" is more likely a thousand than a decimal."""
    cells = [cell for line in sample for index, cell in enumerate(dialect.cells(line)) if index in position]
    grouped = [cell for cell in cells if re.fullmatch(r"-?[1-9][.,]\d{3}", cell)]
    whole = [cell for cell in cells if re.fullmatch(r"-?\d{1,3}", cell)]
    if grouped and len(grouped) + len(whole) == len(cells) and any(abs(int(cell)) >= 100 for cell in whole):
        raise ValueError(f"{grouped[0]} may be a decimal or over a thousand: save it without thousands separators")


def _guessed_columns(sample: np.ndarray) -> list[int]:
    is_numbered = sample.shape[1] > 3 and (np.diff(sample[:, 0]) == 1).all()
    position = [1, 2, 3] if is_numbered else [0, 1, 2]
    for first in range(position[-1] + 1, sample.shape[1] - 2):
        if (abs(np.linalg.norm(sample[:, first : first + 3], axis=1) - 1) < 0.01).mean() > 0.99:
            return [*position, first, first + 1, first + 2]
    return position


def read_npy(file: BinaryIO) -> Scan:
    """(points, 3 or more), its transpose, or a depth camera's (height, width, 3)."""
    header = io.BytesIO(file.read(10_000))  # NumPy would allocate whatever length the header claims for itself
    try:
        read = npy.read_array_header_1_0 if npy.read_magic(header) == (1, 0) else npy.read_array_header_2_0
        shape, is_fortran, kind = read(header)
    except (ValueError, SyntaxError, TypeError, tokenize.TokenError) as error:
        raise ValueError("not an NPY file, or cut off inside the header") from error
    file.seek(header.tell())
    is_transposed = len(shape) == 2 and shape[0] < shape[1]
    if kind.kind not in "fiu" or len(shape) < 2 or not 3 <= shape[0 if is_transposed else -1] <= _MAX_COLUMNS:
        raise ValueError(f"holds {kind} of shape {shape}, where numbers of shape (points, 3) are needed")
    count = common.checked_count(shape[1] if is_transposed else math.prod(shape[:-1]), "points")
    row = np.dtype((kind, shape[0 if is_transposed else -1]))
    table = common.binary_rows(file, row, count, "points").ravel().reshape(shape, order="F" if is_fortran else "C")
    table = table.T if is_transposed else table.reshape(count, shape[-1])
    wanted = _guessed_columns(table[:1000].astype(float)) if count else [0, 1, 2]
    return Scan(table[:, wanted[:3]], None, table[:, wanted[3:]] if len(wanted) == 6 else None)
