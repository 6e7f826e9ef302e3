"""Fitting the scans named on a command line, each into a folder of its own."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fleshfit.body.loading import load_model
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.jobs import run_jobs
from fleshfit.core.names import folder_name
from fleshfit.core.results import TABLE, report_in
from fleshfit.fit.known import Known
from fleshfit.fit.patent.settings import PatentSettings
from fleshfit.fit.result import ScanFit
from fleshfit.fit.scan_fit import fit_scan
from fleshfit.fit.settings import FitSettings
from fleshfit.fit.verdict import FAILED
from fleshfit.measure.table import Row, read_measurement_table
from fleshfit.pipeline.fit_output import EARLIER, OUTPUTS, holds_unfitted_body, read_report, write_fit

_WORTH_PROCESSES = 4  # fewer scans are done before new processes would have started


@dataclass(frozen=True, eq=False)
class FitJob:
    scan: Path
    folder: Path
    known: Known
    model_file: Path | None = None
    method: str = "fast"
    exports: tuple[str, ...] = ()
    problem: str | None = None  # why it cannot be run
    settings: FitSettings | None = None
    patent: PatentSettings | None = None
    openpose: Path | None = None  # the folder of views, with OpenPose's joints


@dataclass(frozen=True)
class Outcome:
    status: str
    summary: str


def table_ids(job: FitJob) -> set[str]:
    """What a table may call the scan: its folder, its file, and its stem unless the folder has a longer name."""
    numbered = re.fullmatch(rf"{re.escape(folder_name(job.scan.stem, 'scan'))}(-\d+)?", job.folder.name)
    names = {job.folder.name, job.scan.name, job.scan.stem if numbered else job.folder.name}
    return {unicodedata.normalize("NFC", name) for name in names}


def with_table(jobs: Sequence[FitJob], table: Path) -> list[FitJob]:
    """Each job with its row of the table. Options overrule the table; a row that suits several scans fails them."""
    rows = {row.id: row for row in read_measurement_table(table).rows}
    ids = [sorted(table_ids(job) & rows.keys()) for job in jobs]
    if not any(ids):
        raise FileError(table, f"no id is the name of one of the scans, such as '{jobs[0].folder.name}'")
    claims = Counter(itertools.chain(*ids))
    for name, count in claims.items():
        if count > 1:
            rows[name] = replace(
                rows[name], problem=f"the id {name!r} suits {count} scans; give each a name of its own"
            )
    return [_with_rows(job, [rows[name] for name in names], table) for job, names in zip(jobs, ids, strict=True)]


def _with_rows(job: FitJob, rows: Sequence[Row], table: Path) -> FitJob:
    if not rows:
        return job
    row = rows[0]
    try:
        if row.problem or len(rows) > 1:
            raise FleshfitError(row.problem or f"line {rows[1].line} is about the same scan")
        measurements = {**row.values, **job.known.measurements}
        return replace(job, known=replace(job.known, measurements=measurements, sex=job.known.sex or row.sex))
    except FleshfitError as error:
        return replace(job, problem=f"{table}, line {row.line}: {error}")


def fit_all(
    jobs: Sequence[FitJob], workers: int | None = None, cluster: str | None = None
) -> Iterator[tuple[FitJob, Outcome]]:
    """Each job with its outcome, as they finish. Whatever goes wrong with one, the rest are done."""
    if cluster is None and (workers == 1 or len(jobs) < _WORTH_PROCESSES):
        return ((job, run_job(job)) for job in jobs)
    outcomes = run_jobs(run_job, jobs, cluster, workers)
    return ((job, each if isinstance(each, Outcome) else Outcome(FAILED, str(each))) for job, each in outcomes)


def attempt_fit(job: FitJob) -> ScanFit:
    """The job's fit; a failed one, with the cause, if anything goes wrong."""
    try:
        return _fitted(job)
    except FleshfitError as error:
        return ScanFit(FAILED, str(error).removeprefix(f"{job.scan}: "), method=job.method)
    except Exception as error:
        return ScanFit(FAILED, " ".join(f"the fit broke down ({error!r})".split()), method=job.method)


def run_job(job: FitJob) -> Outcome:
    fit = attempt_fit(job)
    try:
        write_fit(job.folder, fit, job.scan, job.exports)
    except FileError as error:
        return Outcome(FAILED, str(error))
    return Outcome(fit.status, fit.reason if fit.status == FAILED else _summary(fit))


def _fitted(job: FitJob) -> ScanFit:
    if job.problem:
        raise FleshfitError(job.problem)
    if job.openpose:
        from fleshfit.scan.openpose import read_openpose

        job = replace(job, known=replace(job.known, keypoints=read_openpose(job.openpose, job.scan)))
    if job.method == "patent":
        from fleshfit.fit.by_patent import fit_scan_by_patent

        return fit_scan_by_patent(job.scan, load_model(job.model_file), job.known, job.patent)
    return fit_scan(job.scan, load_model(job.model_file), job.known, job.settings)


def _summary(fit: ScanFit) -> str:
    report = fit.report()
    return (
        f"height {100 * fit.measurements['height']:.1f} cm ({fit.marks['height']}), "
        f"median distance {report['median_distance_mm']:.1f} mm; "
        f"unit {report['unit']}, up {report['up']}, facing {report['facing']}"
    ) + (f"; {fit.reason}" if fit.reason else "")


def folders_for(scans: Sequence[Path], out: Path, root: Path | None = None) -> list[Path]:
    """`out/<stem>`, or `<stem>-2` and so on where another scan has that folder, from this run or an earlier one.

    Under a `root`, a scan's subfolders are part of its name.
    """
    owned = {read_report(folder).get("source"): [folder.name] for folder in out.glob("*/")}
    taken = {TABLE, EARLIER} | {scan.parent.name.casefold() for scan in scans if _is_output(scan, out)}
    folders = []
    for scan in scans:
        stem = folder_name("_".join([*scan.parent.relative_to(root or scan.parent).parts, scan.stem]), "scan")
        numbered = (f"{stem}-{number}" for number in itertools.count(2))
        names = itertools.chain(owned.get(str(scan.resolve()), ()), [stem], numbered)
        name = next(name for name in names if name.casefold() not in taken and not _belongs_elsewhere(out / name, scan))
        taken.add(name.casefold())
        folders.append(out / name)
    return folders


def _is_output(scan: Path, out: Path) -> bool:
    return scan.name in OUTPUTS and scan.resolve().parent.parent == out.resolve()


def _belongs_elsewhere(folder: Path, scan: Path) -> bool:
    source = Path(str(read_report(folder).get("source", "")))
    of_another_command = (report_in(folder) and not read_report(folder)) or holds_unfitted_body(folder)
    return folder.is_file() or bool(of_another_command) or (source.is_file() and source != scan.resolve())
