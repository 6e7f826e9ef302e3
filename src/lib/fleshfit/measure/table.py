"""Tables of measurements, a row a person. What is written can be read again."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike, write_text
from fleshfit.core.tables import Record, read_table, table_text
from fleshfit.measure import quantities
from fleshfit.measure.definitions import Definition, Definitions, load_definitions
from fleshfit.measure.quantities import find_measurement, squashed

_ID_LABELS = ("id", "subjectid", "participantid", "subject", "participant", "scan", "file", "filename", "name")
_SEX_LABELS = ("sex", "gender")
_SUMMARIES = ("total", "totals", "grandtotal")
_OUR_NOTES = ("status", "reason")
_SEX_WORDS = {
    **dict.fromkeys(("f", "female", "w", "woman", "women"), "female"),
    **dict.fromkeys(("m", "male", "man", "men"), "male"),
    **dict.fromkeys(("x", "other", "unknown", "neutral", "nonbinary"), None),
}
_EMPTY = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none"}


@dataclass(frozen=True)
class Row:
    id: str
    line: int
    sex: str | None = None
    values: Mapping[str, float] = field(default_factory=dict)  # metres, kilograms, cubic metres
    problem: str | None = None  # why the row cannot be used


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    ignored: list[str]  # columns that name no measurement


def read_measurement_table(path: PathLike, unit: str | None = None, definitions: Definitions | None = None) -> Table:
    """Read a CSV file. A bad row comes back with its `problem`; `unit` is for length columns that name none."""
    known = definitions or load_definitions()
    header, records = read_table(path, lambda label: find_measurement(label, known)[0] is not None)
    if not header:
        raise FileError(path, "no row names a measurement; expected columns such as id, height_cm, waist_cm")
    if records and squashed(records[-1].cells[0]) in _SUMMARIES:
        records = records[:-1]
    columns, records = _measurement_columns(path, header, records, unit, known)
    if not records:
        raise FileError(path, "has no rows under its header")
    labels = [squashed(label) for label in header]
    id_at, sex_at = (next((labels.index(w) for w in words if w in labels), -1) for words in (_ID_LABELS, _SEX_LABELS))
    ignored = [label for at, label in enumerate(header) if label and at not in (*columns, id_at, sex_at)]
    _refuse_misspelt(path, ignored, known)

    width = 1 + max(at for at, label in enumerate(header) if label)
    rows: list[Row] = []
    lines: dict[str, int] = {}
    for number, record in enumerate(records, 1):
        identity = _cell(record, id_at) or f"row_{number}"
        try:
            if lines.setdefault(identity, record.line) != record.line:
                raise FleshfitError(f"line {lines[identity]} has the same id")
            if any(record.cells[width:]):
                raise FleshfitError("more cells than the header has; is a decimal comma not in quotes?")
            values = {
                definition.name: quantities.parse_value(_cell(record, at), definition, column_unit, known)
                for at, (definition, column_unit) in columns.items()
                if _cell(record, at).lower() not in _EMPTY
            }
            rows.append(Row(identity, record.line, _sex(_cell(record, sex_at)), values))
        except FleshfitError as error:
            rows.append(Row(identity, record.line, problem=str(error)))
    return Table(rows, [label for label in ignored if label not in _OUR_NOTES])


def write_measurement_table(
    path: PathLike,
    bodies: Iterable[tuple[str, Mapping[str, float]]],
    extra: Sequence[Mapping[str, Any]] | None = None,
    definitions: Definitions | None = None,
) -> None:
    """Write measurements.csv: for each body its id, its measurements, then its `extra` columns, such as sex."""
    write_text(path, measurement_table_text(bodies, extra, definitions))


def measurement_table_text(
    bodies: Iterable[tuple[str, Mapping[str, float]]],
    extra: Sequence[Mapping[str, Any]] | None = None,
    definitions: Definitions | None = None,
) -> str:
    known = definitions or load_definitions()
    header = ["id", *map(quantities.column_name, known.measurements.values())]
    header += dict.fromkeys(key for notes in extra or () for key in notes)
    rows = (
        {"id": identity, **quantities.column_values(values, known), **(extra[at] if extra else {})}
        for at, (identity, values) in enumerate(bodies)
    )
    return table_text(header, ([row.get(label) for label in header] for row in rows))


def _measurement_columns(
    path: PathLike, header: list[str], records: list[Record], unit: str | None, known: Definitions
) -> tuple[dict[int, tuple[Definition, str | None]], list[Record]]:
    """Each measurement's place and unit, and the records without the row of units, if there is one."""
    found = {at: find_measurement(label, known) for at, label in enumerate(header)}
    named = {at: (definition, in_label) for at, (definition, in_label) in found.items() if definition is not None}
    below = {at: squashed(_cell(records[0], at)) for at in named} if records else {}
    if any(below.values()) and all(quantities.unit_named(cell) for cell in below.values() if cell):
        records = records[1:]
    else:
        below = {}
    columns: dict[int, tuple[Definition, str | None]] = {}
    for at, (definition, in_label) in named.items():
        if twin := [header[other] for other in columns if columns[other][0] is definition]:
            raise FileError(path, f"columns {twin[0]!r} and {header[at]!r} both hold {definition.name}; keep one")
        stated = in_label or quantities.unit_named(below.get(at, "")) or (definition.quantity == "length" and unit)
        cells = [_cell(record, at) for record in records[:1000]]
        columns[at] = definition, stated or _column_unit(path, header[at], cells, definition, known)
    return columns, records


def _column_unit(
    path: PathLike, label: str, cells: list[str], definition: Definition, known: Definitions
) -> str | None:
    """The one unit in which a column's bare numbers are adults'; None leaves each cell to itself."""
    fits = [units for cell in cells if (units := quantities.human_units(cell, definition, known))]
    votes = Counter(unit for units in fits for unit in units)
    # A stray value is not enough to rule a unit out.
    candidates = [unit for unit, count in votes.items() if count >= 0.8 * len(fits)]
    if len(candidates) > 1:
        options = " or ".join(f"{definition.name}_{unit}" for unit in candidates)
        raise FileError(path, f"the unit of column {label!r} is unclear; name it {options}")
    return candidates[0] if candidates else None


def _refuse_misspelt(path: PathLike, labels: list[str], known: Definitions) -> None:
    for label in labels[:200]:
        word = squashed(label)
        for name, definition in quantities.known_labels(known).items():
            for meant in (name + unit for unit in ("", *quantities.UNITS[definition.quantity])):
                similar = abs(len(word) - len(meant)) < 2 and difflib.SequenceMatcher(None, word, meant).ratio() > 0.9
                if len(meant) > 4 and (similar or sorted(word) == sorted(meant)):
                    raise FileError(
                        path, f"unknown column {label!r}; did you mean {quantities.column_name(definition)}?"
                    )


def _cell(record: Record, at: int) -> str:
    return record.cells[at] if 0 <= at < len(record.cells) else ""


def _sex(cell: str) -> str | None:
    if cell.lower() not in _EMPTY and squashed(cell) not in _SEX_WORDS:
        raise FleshfitError(f"sex {cell[:40]!r} is not female, male or empty")
    return _SEX_WORDS.get(squashed(cell))
