"""The folder of one fit, and the table over a folder of such folders."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from fleshfit.body.stored import save_body
from fleshfit.core.archives import read_arrays
from fleshfit.core.errors import FileError
from fleshfit.core.files import atomic_path, sha256_of, write_json, write_text
from fleshfit.core.results import REPORT, TABLE, check_not_anothers, report_in
from fleshfit.fit.result import ScanFit
from fleshfit.measure.definitions import load_definitions
from fleshfit.measure.quantities import column_name, in_shown_unit
from fleshfit.measure.table import measurement_table_text

EARLIER = "earlier"
OUTPUTS = (
    "body.npz",
    "fit.ply",
    "fit_offsets.ply",
    "preview.png",
    "body.ply",
    "body.obj",
    "body.glb",
    "body_amass.npz",
)


def write_fit(folder: Path, fit: ScanFit, source: Path | None = None, exports: Sequence[str] = ()) -> None:
    """Write a fit's files, the report last. What this fit does not replace moves to `earlier/`: not lost, not stale."""
    if report_in(folder):  # a damaged report is only replaced
        check_not_anothers(folder, "fit")
    if holds_unfitted_body(folder):
        raise FileError(folder / "body.npz", f"is not from a fit; to keep it, write to {folder / 'fit'}")
    written = [] if fit.body is None else _write_body(folder, fit, exports)
    stale = [name for name in OUTPUTS if (folder / name).is_file() and folder / name not in written]
    for name in [*stale, REPORT] if stale and read_report(folder) else ():
        with atomic_path(folder / EARLIER / name) as scratch:
            (folder / name).replace(scratch)
    origin = {} if source is None else {"source": str(source.resolve())}
    write_json(folder / REPORT, {**fit.report(), "sex": fit.body and fit.body.sex, **origin})


def holds_unfitted_body(folder: Path) -> bool:
    """Such as a generated one, which has no report to tell it by."""
    try:
        return not (folder / REPORT).exists() and not read_arrays(folder / "body.npz", ["to_scan"])
    except FileError:
        return False


def _write_body(folder: Path, fit: ScanFit, exports: Sequence[str]) -> list[Path]:
    from fleshfit.pipeline.exports.body import export_body
    from fleshfit.pipeline.exports.meshes import write_ply
    from fleshfit.view.fit_figures import preview_figure

    body, written = fit.body, [folder / "body.npz", folder / "preview.png"]
    assert body is not None and body.to_scan is not None
    save_body(written[0], body)
    with atomic_path(written[1]) as scratch, warnings.catch_warnings(action="ignore"):  # of glyphs that the font lacks
        preview_figure(fit, folder.name).savefig(scratch, dpi=100, pil_kwargs={"compress_level": 3})
    for name in ["fit.ply"] if body.offsets is None else ["fit.ply", "fit_offsets.ply"]:
        vertices = body.posed(with_offsets=name != "fit.ply").vertices
        write_ply(folder / name, vertices @ body.to_scan[:3, :3].T + body.to_scan[:3, 3], body.model.faces)
        written.append(folder / name)
    return written + export_body(body, folder, exports)


def read_report(folder: Path) -> dict[str, Any]:
    """The report of the fit in `folder`; empty if there is none."""
    return report_in(folder, "fit")


def fitted_reports(out: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The id and report of every fit under `out` that has measurements."""
    if not out.is_dir():
        raise FileError(out, "no such folder")
    reports = ((folder.name, read_report(folder)) for folder in sorted(out.iterdir()))
    return ((name, report) for name, report in reports if "measurements" in report)


def reported_values(report: dict[str, Any]) -> dict[str, float]:
    """A report's measurements by name, in SI units."""
    columns = report["measurements"]
    return {
        name: columns[column_name(each)] / in_shown_unit(1, each.quantity)
        for name, each in load_definitions().measurements.items()
        if column_name(each) in columns
    }


def write_fit_table(out: Path) -> None:
    """A row for every fit under `out`, so a later run adds to the table. Failed scans have none."""
    write_text(out / TABLE, _table_text(out))


def keep_other_table(out: Path) -> Path | None:
    """Copy a `measurements.csv` that is not the fits' own, such as a lab's tape values, out of harm's way."""
    table = out / TABLE
    if not table.is_file() or table.read_bytes() == _table_text(out).encode():
        return None
    copy = out / EARLIER / f"{table.stem}-{sha256_of(table)[:8]}.csv"
    with atomic_path(copy) as scratch:
        scratch.write_bytes(table.read_bytes())
    return copy


def _table_text(out: Path) -> str:
    reports = dict(fitted_reports(out))
    notes = [{key: report.get(key) for key in ("sex", "status", "reason")} for report in reports.values()]
    return measurement_table_text([(name, reported_values(report)) for name, report in reports.items()], notes)
