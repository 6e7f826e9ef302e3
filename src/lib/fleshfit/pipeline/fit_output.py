"""The folder of one fit, and the table over a folder of such folders."""

import json
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fleshfit.body.stored import save_body
from fleshfit.core.errors import FileError
from fleshfit.core.files import atomic_path, write_json
from fleshfit.core.tables import write_table
from fleshfit.fit.result import ScanFit
from fleshfit.measure.definitions import load_definitions
from fleshfit.measure.quantities import column_name

REPORT, TABLE, EARLIER = "report.json", "measurements.csv", "earlier"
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
    written = [] if fit.body is None else _write_body(folder, fit, exports)
    stale = [name for name in OUTPUTS if (folder / name).is_file() and folder / name not in written]
    for name in [*stale, REPORT] if stale and (folder / REPORT).is_file() else stale:
        with atomic_path(folder / EARLIER / name) as scratch:
            (folder / name).replace(scratch)
    # A name that is not valid Unicode could not be written as JSON.
    origin = {} if source is None else {"source": str(source.resolve()).encode(errors="replace").decode()}
    write_json(folder / REPORT, {**fit.report(), "sex": fit.body and fit.body.sex, **origin})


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
        write_ply(
            folder / name, np.column_stack([vertices, np.ones(len(vertices))]) @ body.to_scan[:3].T, body.model.faces
        )
        written.append(folder / name)
    return written + export_body(body, folder, exports)


def read_report(folder: Path) -> dict[str, Any]:
    """The report of the fit in `folder`; empty if there is none."""
    try:
        report = json.loads((folder / REPORT).read_bytes())
    except (OSError, ValueError):
        return {}
    return report if isinstance(report, dict) and "method" in report else {}


def fitted_reports(out: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The id and report of every fit under `out` that has measurements."""
    if not out.is_dir():
        raise FileError(out, "no such folder")
    reports = ((folder.name, read_report(folder)) for folder in sorted(out.iterdir()))
    return ((name, report) for name, report in reports if "measurements" in report)


def write_fit_table(out: Path) -> None:
    """A row for every fit under `out`, so a later run adds to the table. Failed scans have none."""
    columns = [column_name(each) for each in load_definitions().measurements.values()]
    notes = ["sex", "status", "reason"]
    rows = (
        [name, *map(report["measurements"].get, columns), *map(report.get, notes)]
        for name, report in fitted_reports(out)
    )
    write_table(out / TABLE, ["id", *columns, *notes], rows)
