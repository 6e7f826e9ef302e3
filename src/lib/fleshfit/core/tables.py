"""CSV as spreadsheets save it, and CSV that a spreadsheet can open safely."""

from __future__ import annotations

import codecs
import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike, checked_file, write_text

MAX_TABLE_BYTES = 50_000_000
MAX_TABLE_ROWS = 100_000
_HEADER_WITHIN_ROWS = 50
_SEPARATORS = ",;\t"
# A spreadsheet would run a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[\s=+\-@＝＋－＠]")


class Record(NamedTuple):
    line: int
    cells: list[str]


def read_table(path: PathLike, is_column: Callable[[str], bool]) -> tuple[list[str], list[Record]]:
    """The header and the rows under it that are not empty; no header if `is_column` knows none of the names.

    The separator and the header row are those that give the most known columns, so titles may stand above.
    """
    content = checked_file(path, MAX_TABLE_BYTES).read_bytes()
    try:
        # Excel's "Unicode Text" and PowerShell's `>` write UTF-16, and mark it so.
        text = content.decode("utf-16" if content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise FileError(path, "not UTF-8 text; in a spreadsheet, save it as 'CSV UTF-8'") from error
    text = unicodedata.normalize("NFC", text.replace("\0", ""))
    best, separator, header = 0, ",", Record(0, [])
    for candidate in _SEPARATORS:
        for record in itertools.islice(_records(path, text[:100_000], candidate, strict=False), _HEADER_WITHIN_ROWS):
            if (known := sum(map(is_column, record.cells))) > best:
                best, separator, header = known, candidate, record
    if not best:
        return [], []
    below = (record for record in _records(path, text, separator) if record.line > header.line)
    records = list(itertools.islice(below, MAX_TABLE_ROWS + 1))
    if len(records) > MAX_TABLE_ROWS:
        raise FileError(path, f"has more than {MAX_TABLE_ROWS:,} rows, which is the limit")
    return header.cells, records


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    write_text(path, table_text(header, rows))


def table_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """CSV in which text stays text. Excel reads it as UTF-8 only after a byte-order mark, so it gets one if need be."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in itertools.chain([header], rows):
        writer.writerow([f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row])
    content = text.getvalue()
    return content if content.isascii() else f"\ufeff{content}"


def _records(path: PathLike, text: str, separator: str, strict: bool = True) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            cells = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("```"):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileError(path, f"line {line}: a quotation mark is misplaced or never closed ({error})") from error
