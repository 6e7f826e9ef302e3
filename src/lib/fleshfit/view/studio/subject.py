"""The person in the studio: from a body file, from measurements or from a scan."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body, load_body
from fleshfit.core.errors import FileError

if TYPE_CHECKING:
    from fleshfit.fit.known import Known

MAX_SHOWN_POINTS = 30_000


@dataclass(frozen=True, eq=False)
class Subject:
    body: Body
    name: str
    file: Path | None = None
    points: np.ndarray | None = None  # a sample of its scan, in the frame of `body.posed()`
    note: str = ""  # what the user should know of it


def stored_subject(path: Path, model: Path | None = None, scan: Path | None = None) -> Subject:
    body = load_body(path, model)
    name = path.resolve().parent.name if path.stem == "body" else path.stem
    if scan is None:
        return Subject(body, name, path)
    if body.to_scan is None or not np.linalg.cond(body.to_scan) < 1e15:
        raise FileError(path, "was not fitted to a scan; open the scan alone to fit it")
    from fleshfit.scan.reading import read_scan

    return Subject(body, name, path, _in_body_frame(read_scan(scan).points, body.to_scan))


def measured_subject(measurements: Mapping[str, float], sex: str | None = None, model: Path | None = None) -> Subject:
    """With no measurements, the average adult."""
    if not measurements:
        own = load_model(model)
        return Subject(Body(own, own.shape_prior(sex).mean, sex=sex), "average")
    from fleshfit.fit.from_measurements.generator import generate_body

    return Subject(generate_body(load_model(model), measurements, sex), "measured")


def scanned_subject(path: Path, known: Known | None = None, model: Path | None = None) -> Subject:
    from fleshfit.fit.scan_fit import fit_scan
    from fleshfit.scan.reading import read_scan

    scan = read_scan(path)
    fit = fit_scan(scan, load_model(model), known)
    if fit.body is None or fit.body.to_scan is None:
        raise FileError(path, f"could not be fitted: {fit.reason}")
    note = f"the fit is {fit.status}: {fit.reason}" if fit.reason else ""
    return Subject(fit.body, path.stem, None, _in_body_frame(scan.points, fit.body.to_scan), note)


def _in_body_frame(points: np.ndarray, to_scan: np.ndarray) -> np.ndarray:
    chosen = np.random.default_rng(0).choice(len(points), min(len(points), MAX_SHOWN_POINTS), replace=False)
    return np.linalg.solve(to_scan[:3, :3], (points[chosen] - to_scan[:3, 3]).T).T
