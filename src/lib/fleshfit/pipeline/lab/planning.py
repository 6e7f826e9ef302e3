"""From the drop folder and `params.yaml` to a job for each scan. What would spoil every job is refused here."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fleshfit.body.loading import load_model
from fleshfit.core.errors import FileError
from fleshfit.core.settings import settings_from
from fleshfit.fit.known import Known
from fleshfit.fit.patent.settings import PatentSettings
from fleshfit.fit.settings import FitSettings
from fleshfit.measure.table import read_measurement_table
from fleshfit.motion.loading import load_motion
from fleshfit.pipeline.fit_batch import FitJob, folders_for, table_ids, with_table
from fleshfit.pipeline.lab.job import ScanJob
from fleshfit.pipeline.lab.settings import LabSettings
from fleshfit.pipeline.lab.stamps import code_fingerprint, fingerprint
from fleshfit.scan.network_file import network_path

MAX_SCANS = 100_000
# What scanners and people keep beside scans. Any other file is tried, so that an unknown format is listed, not missed.
_COMPANIONS = {".mtl", ".bin", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".md", ".pdf", ".json", ".db", ".ini"}
_BODY_CODE = ("core", "body", "view/render.py", "view/raster.py", "pipeline/exports")
STEP_CODE = {
    "fit": (
        *_BODY_CODE,
        "scan",
        "measure",
        "fit",
        "view/fit_figures.py",
        "pipeline/fit_batch.py",
        "pipeline/fit_output.py",
    ),
    "flesh": (
        *_BODY_CODE,
        "motion",
        "flesh",
        "tissue",
        "view/flesh_figures.py",
        "pipeline/loads_file.py",
        "pipeline/simulation_output.py",
    ),
    "page": ("pipeline/lab/pages.py", "pipeline/templates"),
}


def plan(
    lab: LabSettings, parameters: Mapping[str, Any], notebook: Path
) -> tuple[list[ScanJob], Path | None, list[str]]:
    """The jobs, the table of known measurements if there is one, and what the user should know about that table."""
    files = _dropped_files(Path(lab.folder).resolve(), Path(lab.results).resolve())
    table = next((file for file in files if file.name.casefold() == lab.table.casefold()), None)
    scans = [file for file in files if file != table]
    if not scans:
        return [], None, []
    model_file = parameters.get("model_file") and Path(parameters["model_file"])
    fit = settings_from(FitSettings, {k: v for k, v in (parameters.get("fit") or {}).items() if k != "backend"})
    patent = settings_from(PatentSettings, parameters.get("patent")) if lab.method == "patent" else None
    known, flesh, model = Known(unit=lab.unit, up=lab.up), lab.recipe(parameters), load_model(model_file)
    load_motion(flesh.motion, model.shaped(), joint_map=flesh.joint_map, settings=flesh.motion_settings)
    network_path()

    folders = folders_for(scans, Path(lab.results).resolve(), Path(lab.folder).resolve())
    fits = [
        FitJob(scan, folder, known, model_file, lab.method, settings=fit, patent=patent)
        for scan, folder in zip(scans, folders, strict=True)
    ]
    notes = []
    if table is not None and lab.table_use == "constrain":
        fits = with_table(fits, table)
        notes = _unused(table, {name for job in fits for name in table_ids(job)})
    definitions, references = os.environ.get("FLESHFIT_DEFINITIONS"), getattr(flesh.tissue, "references", None)
    shared = {
        "fit": (model.name, lab.method, lab.unit, lab.up, fit, patent, definitions and Path(definitions)),
        "flesh": (flesh, flesh.motion, flesh.joint_map, references and Path(references)),
        "page": (notebook,),
    }
    keys = {step: fingerprint(code_fingerprint(*STEP_CODE[step]), *parts) for step, parts in shared.items()}
    return [ScanJob(job, flesh, notebook, keys) for job in fits], table, notes


def _dropped_files(folder: Path, results: Path) -> list[Path]:
    files: list[Path] = []
    for path in folder.rglob("*"):
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
        if not (hidden or path.is_dir() or path.suffix.lower() in _COMPANIONS or path.is_relative_to(results)):
            files.append(path)
        if len(files) > MAX_SCANS:
            raise FileError(folder, f"holds over {MAX_SCANS:,} files, which is the limit")
    return sorted(files, key=lambda path: (len(path.parts), path))


def _unused(table: Path, names: set[str]) -> list[str]:
    content = read_measurement_table(table)
    return [f"{table.name}: column {label!r} names no measurement" for label in content.ignored] + [
        f"{table.name}, line {row.line}: no scan is named {row.id!r}" for row in content.rows if row.id not in names
    ]
