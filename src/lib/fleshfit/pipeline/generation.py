"""Generating bodies into a folder: one subfolder each, and measurements.csv."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from fleshfit.body.stored import save_body
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.names import folder_name
from fleshfit.core.results import REPORT, TABLE
from fleshfit.core.tables import read_table, write_table
from fleshfit.fit.from_measurements.generator import Generated, Generator
from fleshfit.measure.quantities import column_name, column_values
from fleshfit.measure.table import Row
from fleshfit.pipeline.exports.body import FILE_NAMES, export_body

_NOTES = ["sex", "status", "reason"]


def generate_into(
    out: Path, generator: Generator, rows: Iterable[Row], exports: Sequence[str] = ()
) -> Iterator[tuple[Row, Generated | None, str | None]]:
    """Each row with its body, if one was written, and its problem, if it has one. A bad row does not stop the rest.

    The table keeps the rows of earlier runs, and is written even if this one is interrupted.
    """
    definitions = generator.tape.definitions
    table = _earlier_rows(out / TABLE)
    owners = {TABLE: ""}
    for identity in table:
        _claim_folder(identity, owners)
    changed = False
    try:
        for row in rows:
            try:
                if row.problem or not row.values:
                    raise FleshfitError(row.problem or "no measurement is given")
                generated = generator.generate(row.values, row.sex)
                _write_body(out / _claim_folder(row.id, owners), generated, exports)
            except FleshfitError as error:
                yield row, None, str(error)
                continue
            notes = zip(_NOTES, (row.sex, "adjusted" if generated.problem else "ok", generated.problem), strict=True)
            table[row.id] = {"id": row.id, **column_values(generated.measurements, definitions), **dict(notes)}
            changed = True
            yield row, generated, generated.problem
    finally:
        if changed:
            measured = dict.fromkeys(["id", *map(column_name, definitions.measurements.values())])
            header = [*measured | {key: None for row in table.values() for key in row if key not in _NOTES}, *_NOTES]
            write_table(out / TABLE, header, (list(map(cells.get, header)) for cells in table.values()))


def _earlier_rows(path: Path) -> dict[str, dict[str, Any]]:
    if not path.exists():
        return {}
    header, records = read_table(path, _NOTES.__contains__)
    if header[:1] != ["id"] or header[-len(_NOTES) :] != _NOTES:
        raise FileError(path, "is not fleshfit's own, and would be overwritten; choose another --out")
    return {record.cells[0]: dict(zip(header, record.cells, strict=False)) for record in records}


def _claim_folder(identity: str, owners: dict[str, str]) -> str:
    """The id itself where it can be a folder's name; otherwise something like it, with a hash that sets it apart."""
    name = folder_name(identity, "body")
    if name != identity or owners.setdefault(name.casefold(), identity) != identity:
        name = f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"
    return name


def _write_body(folder: Path, generated: Generated, exports: Sequence[str]) -> None:
    if (folder / REPORT).exists():
        raise FileError(folder, "holds the results of a scan; choose another id or --out")
    # Exports from an earlier run would no longer be of this body.
    earlier = [kind for kind, name in FILE_NAMES.items() if (folder / name).exists()]
    save_body(folder / "body.npz", generated.body)
    if exports or earlier:
        export_body(generated.body, folder, dict.fromkeys([*exports, *earlier]))
