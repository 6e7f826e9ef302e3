"""One scan's three steps: fit, flesh and page. Each runs only if its stamp is out of date."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fleshfit.body.loading import load_model
from fleshfit.body.stored import load_body
from fleshfit.core.errors import FleshfitError, WriteError
from fleshfit.core.files import PARTIAL_PREFIX, write_json, write_text
from fleshfit.core.results import REPORT, report_in
from fleshfit.fit.verdict import FAILED
from fleshfit.pipeline.fit_batch import FitJob, attempt_fit
from fleshfit.pipeline.fit_output import OUTPUTS, read_report, write_fit
from fleshfit.pipeline.lab import pages
from fleshfit.pipeline.lab.stamps import Stamp, fingerprint
from fleshfit.pipeline.notebooks import cell_values
from fleshfit.pipeline.simulation_output import SimulationRecipe, simulate_into


@dataclass(frozen=True, eq=False)
class ScanJob:
    fit: FitJob
    flesh: SimulationRecipe
    notebook: Path
    keys: Mapping[str, str]  # by step: a hash of the settings and code that all scans share


@dataclass(frozen=True)
class ScanResult:
    id: str
    file: str
    status: str
    reason: str = ""
    finished: bool = True  # False if the machine, not the scan, stopped it
    steps_run: tuple[str, ...] = ()
    sex: str | None = None
    distance_mm: float = 0.0
    measurements: Mapping[str, float] = field(default_factory=dict)


def run_scan(job: ScanJob) -> ScanResult:
    folder, known = job.fit.folder, job.fit.known
    for leftover in list(folder.rglob(f"{PARTIAL_PREFIX}*")):
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink(missing_ok=True)
    # Lazily, since each step's inputs are the outputs of the one before.
    steps = {
        "fit": (_fit, lambda: (job.fit.scan, sorted(known.measurements.items()), known.sex, job.fit.problem)),
        "flesh": (_flesh, lambda: (folder / "body.npz",)),
        "page": (_page, lambda: (folder.name, folder / ".fit.stamp", folder / REPORT, folder / pages.FLESH / REPORT)),
    }
    steps_run = []
    for name, (step, inputs) in steps.items():
        stamp = Stamp(folder, name, fingerprint(job.keys[name], *inputs()))
        if not stamp.is_current() and (outputs := step(job)) is not None:
            stamp.record(outputs)
            steps_run.append(name)
    fit, flesh = read_report(folder), report_in(folder / pages.FLESH)
    flesh_problem = flesh.get("reason") and f"no flesh: {flesh['reason']}"
    return ScanResult(
        folder.name,
        job.fit.scan.name,
        FAILED if flesh_problem else fit["status"],
        "; ".join(filter(None, [fit["reason"], flesh_problem])),
        steps_run=tuple(steps_run),
        sex=fit["sex"],
        distance_mm=fit.get("median_distance_mm", 0.0),
        measurements=fit.get("measurements", {}),
    )


def _fit(job: ScanJob) -> list[Path] | None:
    """The files written; None if the fit never started, which may be the machine's fault and is tried again."""
    fit = attempt_fit(job.fit)
    write_fit(job.fit.folder, fit, job.fit.scan)
    return [job.fit.folder / name for name in (*OUTPUTS, REPORT)] if fit.seconds else None


def _flesh(job: ScanJob) -> list[Path] | None:
    body_file, folder, recipe = job.fit.folder / "body.npz", job.fit.folder / pages.FLESH, job.flesh
    if not body_file.is_file():
        shutil.rmtree(folder, ignore_errors=True)
        return None
    scratch = folder.with_name(f"{PARTIAL_PREFIX}{folder.name}")
    try:
        body = load_body(body_file, load_model(job.fit.model_file))
        simulate_into(scratch, body, recipe)
    except WriteError:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    except FleshfitError as error:
        write_json(scratch / REPORT, report_in(scratch) | {"status": FAILED, "reason": str(error)})
    shutil.rmtree(folder, ignore_errors=True)
    scratch.rename(folder)
    return sorted(folder.rglob("*"))


def _page(job: ScanJob) -> list[Path]:
    folder = job.fit.folder
    body = "\n".join(each.data for each in cell_values(job.notebook, {"result_folder": str(folder)}, skip="lesson"))
    write_text(folder / pages.PAGE, pages.render("page", title=folder.name, body=body))
    return [folder / pages.PAGE]
