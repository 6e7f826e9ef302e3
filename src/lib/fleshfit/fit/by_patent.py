"""The patent's recipe on a scan as it comes. The recipe needs a clean cloud in metres that stands facing the camera,
so the default fit first finds the person, the unit and the axes; nothing else of that fit is handed on.
"""

from __future__ import annotations

import time
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.loading import load_model
from fleshfit.body.model import BodyModel
from fleshfit.core.files import PathLike
from fleshfit.fit import verdict
from fleshfit.fit.capture.clutter import NoSubjectError
from fleshfit.fit.fast.state import State
from fleshfit.fit.known import Known
from fleshfit.fit.patent.recipe import fit_patent
from fleshfit.fit.patent.settings import PatentSettings
from fleshfit.fit.placement import placement_of
from fleshfit.fit.result import ScanFit
from fleshfit.fit.scale import UnknownScaleError
from fleshfit.fit.scan_fit import concluded, locate
from fleshfit.fit.settings import FitSettings
from fleshfit.scan.joints import PATENT_JOINTS, find_joints
from fleshfit.scan.reading import Scan, read_scan

# Ten shape components cannot follow a person as closely as the default fit's threshold asks.
_JUDGING = FitSettings(poor_distance=0.01, poor_unexplained=0.08)


def fit_scan_by_patent(
    scan: Scan | PathLike,
    model: BodyModel | None = None,
    known: Known | None = None,
    settings: PatentSettings | None = None,
    backend: str = "kdtree",
) -> ScanFit:
    """As `fit_scan`, with the patent's cameras, loss and optimiser, and no free offsets."""
    scan = scan if isinstance(scan, Scan) else read_scan(scan)
    model, known = model or load_model(), known or Known()
    began = time.perf_counter()
    try:
        free = locate(scan, model, known, _JUDGING)
    except (NoSubjectError, UnknownScaleError) as error:
        return ScanFit(verdict.FAILED, str(error), time.perf_counter() - began, "patent")
    place = placement_of(free.puppet, free.subject, free.state, known.up)
    points = place.points(free.cloud.points)
    if known.keypoints is None:
        keypoints = find_joints(points, free.cloud.normals @ place.turn.T, PATENT_JOINTS)
    else:
        keypoints = known.keypoints.transformed(np.linalg.inv(place.to_scan(free.subject.origin, free.scale.metres)))
    result = fit_patent(model, points, keypoints, known.measurements, settings, backend)
    body = result.body
    assert body.pose is not None and body.translation is not None
    root = body.shaped.joints[0]
    pose = np.vstack(
        [(Rotation.from_matrix(place.turn.T) * Rotation.from_rotvec(body.pose[0])).as_rotvec(), body.pose[1:]]
    )
    state = State(place.centre + (root + body.translation) @ place.turn - root, pose, body.betas)
    fit = concluded(free, state.with_components(model.component_count), None, known, _JUDGING)
    details = {**fit.details, "backend": result.backend, "recipe_seconds": round(result.seconds, 3)}
    return replace(fit, method="patent", seconds=time.perf_counter() - began, details=details)
