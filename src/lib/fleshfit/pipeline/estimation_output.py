"""All that `fleshfit estimate` does with a sequence: the estimation, its folder, and the reference file."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

from fleshfit.body.model import BodyModel
from fleshfit.body.stored import save_body
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike, atomic_path, write_json, write_text
from fleshfit.core.results import REPORT, check_not_anothers
from fleshfit.tissue.estimation.checkpoint import fingerprint
from fleshfit.tissue.estimation.estimator import Estimate, estimate_tissue, pose_problem
from fleshfit.tissue.estimation.search import Progress, Search, quietly
from fleshfit.tissue.estimation.sequence import RegisteredSequence
from fleshfit.tissue.estimation.settings import EstimationSettings
from fleshfit.tissue.files import points_text, save_tissue
from fleshfit.tissue.parameters import Tissue
from fleshfit.tissue.references import Reference, add_reference, load_references, save_references
from fleshfit.view.estimation_figures import fit_figure, identifiability_figure

CHECKPOINT_FILE, REFERENCE_FILE = "checkpoint.npz", "reference.toml"


def estimate_into(
    folder: PathLike,
    sequence: RegisteredSequence,
    name: str | None = None,
    references: PathLike | None = None,
    start: Tissue | None = None,
    settings: EstimationSettings | None = None,
    restart: bool = False,
    progress: Progress = quietly,
    on_iteration: Callable[[Search], object] = lambda search: None,
) -> dict[str, Any]:
    """Returns the report. A subject whose report gives a `reason` for doubt does not become a reference."""
    began, folder, body, name = perf_counter(), Path(folder), sequence.body, name or sequence.name
    if not name.isprintable():
        raise FleshfitError(f"the subject's name {name!r} must be one line of plain text; give one with --name")
    if references and Path(references).resolve() == (folder / REFERENCE_FILE).resolve():
        raise FileError(references, "is written anew by each run; keep your collection of subjects in another file")
    check_not_anothers(folder, "estimation")
    if (folder / "body.npz").exists() and not any((folder / own).exists() for own in (REPORT, CHECKPOINT_FILE)):
        raise FileError(folder / "body.npz", f"is not from an estimation; to keep it, write to {folder / 'estimation'}")
    problem = pose_problem(sequence, start, settings)
    source = f"estimated from a 4D sequence (run {fingerprint(problem)})"
    earlier = _namesake(references, name, body.model) if references else None
    if references and earlier and earlier.source != source:
        raise FileError(references, f"already has a subject named {name}; choose another with --name")
    _prepare(folder, restart)
    result = estimate_tissue(problem, folder / CHECKPOINT_FILE, progress, on_iteration)

    for stale in (REPORT, REFERENCE_FILE):
        (folder / stale).unlink(missing_ok=True)
    save_tissue(folder / "tissue.toml", result.tissue)
    save_body(folder / "body.npz", body)
    _write_findings(folder, result)
    report = {"subject": name, "sequence": sequence.name, **result.report(), "seconds": perf_counter() - began}
    write_json(folder / REPORT, report)
    if not result.doubt:
        subject = Reference.of(name, body, result.tissue, source)
        save_references(folder / REFERENCE_FILE, [subject])
        if references and not (earlier and points_text(earlier.tissue) == points_text(subject.tissue)):
            add_reference(references, subject, body.model, replacing=earlier)
    return report


def _namesake(references: PathLike, name: str, model: BodyModel) -> Reference | None:
    subjects = load_references(references, model) if Path(references).exists() else ()
    return next((subject for subject in subjects if subject.name == name), None)


def _prepare(folder: Path, restart: bool) -> None:
    """A folder that cannot be written is found before minutes are spent."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if restart:
            (folder / CHECKPOINT_FILE).unlink(missing_ok=True)
    except OSError as error:
        raise FileError(folder, f"cannot be written: {error.strerror}") from error


def _write_findings(folder: Path, result: Estimate) -> None:
    table = result.uncertainty.table().round(1)
    write_text(folder / "uncertainty.csv", table.to_csv(lineterminator="\n"))
    for name, figure in (("fit", fit_figure(result)), ("uncertainty", identifiability_figure(result.uncertainty))):
        with atomic_path(folder / f"{name}.png") as scratch:
            figure.savefig(scratch, dpi=100)
