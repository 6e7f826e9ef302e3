"""Every scan in the drop folder, and the table and contact sheet over them all."""

import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from rich.progress import MofNCompleteColumn, Progress

from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PARTIAL_PREFIX, write_text
from fleshfit.core.jobs import run_jobs
from fleshfit.core.results import TABLE
from fleshfit.core.settings import settings_from
from fleshfit.core.tables import write_table
from fleshfit.fit.verdict import FAILED, OK, POOR
from fleshfit.measure.definitions import load_definitions
from fleshfit.measure.quantities import column_name
from fleshfit.pipeline.fit_comparison import compared, write_comparison
from fleshfit.pipeline.lab.job import ScanResult, run_scan
from fleshfit.pipeline.lab.pages import contact_sheet_html
from fleshfit.pipeline.lab.planning import plan
from fleshfit.pipeline.lab.settings import LabSettings

CONTACT_SHEET = "index.html"
_DOUBT = {FAILED: 0, POOR: 1, OK: 2}


def run_lab(parameters: Mapping[str, Any], notebook: Path) -> list[ScanResult]:
    """Bring the results up to date with the scans; they come back with the doubtful ones first."""
    lab = settings_from(LabSettings, parameters.get("scans"))
    out = Path(lab.results).resolve()
    jobs, table, notes = plan(lab, parameters, notebook.resolve())
    if not jobs and not (out / TABLE).exists():
        return []
    # Wherever the results are put, git must not see them.
    if not (out / ".gitignore").exists():
        if (out / TABLE).exists():
            raise FileError(out / TABLE, "is not from this stage, and would be replaced; move it, or set scans.results")
        write_text(out / ".gitignore", "*\n")
    try:
        with FileLock(out / ".lock", timeout=0), Progress(*Progress.get_default_columns(), MofNCompleteColumn()) as bar:
            for leftover in out.glob(f"{PARTIAL_PREFIX}*"):
                leftover.unlink()
            results = []
            for job, outcome in bar.track(
                run_jobs(run_scan, jobs, lab.cluster, lab.workers), len(jobs), description="Scans"
            ):
                if isinstance(outcome, BaseException):
                    cause = (
                        str(outcome) if isinstance(outcome, FleshfitError) else " ".join(repr(outcome).split())[:300]
                    )
                    outcome = ScanResult(job.fit.folder.name, "", FAILED, f"not finished: {cause}", finished=False)
                name = job.fit.scan.relative_to(Path(lab.folder).resolve()).as_posix().encode(errors="replace").decode()
                results.append(replace(outcome, file=name))
                if outcome.steps_run and not bar.console.is_terminal:
                    print(f"[{len(results)}/{len(jobs)}] {name}: {outcome.status}", flush=True)
            results.sort(key=lambda result: (_DOUBT[result.status], -result.distance_mm, result.id))
            if table is not None and lab.table_use == "compare":
                notes += _compare(out, table)
            _write_summary(out, results, notes)
    except Timeout as error:
        raise FileError(out, "another run is writing here") from error
    _print_summary(out, results, notes)
    return results


def _compare(out: Path, table: Path) -> list[str]:
    try:
        comparison = compared(out, table)
    except FileError as error:
        return [str(error)]
    write_comparison(out, comparison)
    return ["The fits are set beside your tape values in agreement.csv and agreement.png.", *comparison.left_out]


def _write_summary(out: Path, results: list[ScanResult], notes: list[str]) -> None:
    columns = [column_name(definition) for definition in load_definitions().measurements.values()]
    rows = ([each.id, *map(each.measurements.get, columns), each.sex, each.status, each.reason] for each in results)
    write_table(out / TABLE, ["id", *columns, "sex", "status", "reason"], rows)
    write_text(out / CONTACT_SHEET, contact_sheet_html(results, notes))


def _print_summary(out: Path, results: list[ScanResult], notes: list[str]) -> None:
    for line in [*notes, *(f"{each.status}: {each.file}: {each.reason}" for each in results if each.status != OK)]:
        print(line, file=sys.stderr)
    counts = Counter(result.status for result in results)
    unchanged = sum(result.finished and not result.steps_run for result in results)
    print(f"{counts[OK]} ok, {counts[POOR]} poor, {counts[FAILED]} failed; {unchanged} unchanged")
    print(f"open {out / CONTACT_SHEET}")
