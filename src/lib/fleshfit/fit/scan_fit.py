"""From a scan to a measured body that has judged itself."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from fleshfit.body.loading import load_model
from fleshfit.body.model import BodyModel
from fleshfit.body.stored import Body
from fleshfit.core.axes import axis_named
from fleshfit.core.files import PathLike
from fleshfit.fit import verdict
from fleshfit.fit.capture.cloud import Cloud
from fleshfit.fit.capture.clutter import NoSubjectError
from fleshfit.fit.capture.frame import is_normalised
from fleshfit.fit.capture.subject import Subject, find_subject
from fleshfit.fit.evidence import evidence_for, observed, seen_vertices
from fleshfit.fit.fast.fine import contact, fine_fit
from fleshfit.fit.fast.given import GivenTerm
from fleshfit.fit.fast.hands import with_hands_turned
from fleshfit.fit.fast.offsets import free_offsets
from fleshfit.fit.fast.puppet import Puppet, puppet_of
from fleshfit.fit.fast.starts import Hints, best_start
from fleshfit.fit.fast.state import State
from fleshfit.fit.known import Known
from fleshfit.fit.placement import placement_of
from fleshfit.fit.result import ScanFit
from fleshfit.fit.scale import Scale, ScaleFinder, UnknownScaleError
from fleshfit.fit.settings import FitSettings
from fleshfit.measure.tape import Tape
from fleshfit.scan.reading import Scan, read_scan

_RESCALINGS = 3
_SAME_SCALE = 5e-4


@dataclass(frozen=True, eq=False)
class Located:
    """A body that follows the scan alone, at its true scale, in the scan's axes about the subject's origin."""

    puppet: Puppet
    subject: Subject
    scale: Scale
    cloud: Cloud  # in metres
    state: State


# The matrices are too small to gain from more threads, which spin and starve each other when scans run side by side.
@threadpool_limits.wrap(limits=1, user_api="blas")
def fit_scan(
    scan: Scan | PathLike,
    model: BodyModel | None = None,
    known: Known | None = None,
    settings: FitSettings | None = None,
) -> ScanFit:
    """The default fit. A file that cannot be read raises `FileError`; a scan that cannot be fitted is `failed`."""
    scan = scan if isinstance(scan, Scan) else read_scan(scan)
    model, known, settings = model or load_model(), known or Known(), settings or FitSettings()
    began = time.perf_counter()
    given = GivenTerm(Tape(model).only(list(known.measurements)), np.array(list(known.measurements.values())))
    try:
        free = locate(scan, model, known, settings)
    except (NoSubjectError, UnknownScaleError) as error:
        return ScanFit(verdict.FAILED, str(error), time.perf_counter() - began)
    puppet, cloud, state, offsets = free.puppet, free.subject.steady.scaled(free.scale.metres), free.state, None
    if known.measurements:
        state = given.imposed(puppet, fine_fit(puppet, cloud, state, _brief(settings, 5), given, warm=True)[-1])
    if settings.offsets:
        offsets = free_offsets(puppet, cloud, state, settings.offset_smoothing)
        offsets = given.kept_by(puppet, state.betas, offsets) if known.measurements else offsets
    return replace(concluded(free, state, offsets, known, settings), seconds=time.perf_counter() - began)


def locate(scan: Scan, model: BodyModel, known: Known, settings: FitSettings) -> Located:
    """Clear the scan, search for the body's pose, fit it finely, and settle the scale from its height."""
    puppet, finder = puppet_of(model, known.sex, settings.components), ScaleFinder(known, is_normalised(scan.points))
    subject = find_subject(scan, settings.points, settings.clear_clutter)
    up, facing = (None if name is None else axis_named(name) for name in (known.up, known.facing))
    keypoints = known.keypoints and replace(known.keypoints, positions=known.keypoints.positions - subject.origin)
    start, coarse = best_start(puppet, subject, Hints(finder.rough, up, facing, keypoints), settings.both_ways)
    metres, stature = start.scale, Tape(model).only(["height"])
    state = with_hands_turned(puppet, subject.cloud.scaled(metres), coarse.state, settings.both_ways)
    state = fine_fit(puppet, subject.steady.scaled(metres), state, settings)[-1]
    for attempt in range(_RESCALINGS + 1):
        try:
            scale = finder.final(stature.of_shape(state.betas)[0] / metres)
        except UnknownScaleError:
            _refuse_if_no_person(puppet, subject.cloud.scaled(metres), state)
            raise
        if abs(scale.metres / metres - 1) < _SAME_SCALE or attempt == _RESCALINGS:
            break
        state, metres = _resized(puppet, state, scale.metres / metres), scale.metres
        state = fine_fit(puppet, subject.steady.scaled(metres), state, _brief(settings, 3), warm=True)[-1]
    return Located(puppet, subject, scale, subject.cloud.scaled(scale.metres), state)


def _brief(settings: FitSettings, steps: int) -> FitSettings:
    return replace(settings, iterations=min(steps, settings.iterations))


def _refuse_if_no_person(puppet: Puppet, cloud: Cloud, state: State) -> None:
    touch = contact(puppet, cloud, puppet.skin.placed(state).positions)
    if reason := verdict.hopeless(evidence_for(puppet, cloud, state, touch, seen_vertices(cloud, touch))):
        raise NoSubjectError(reason)


def _resized(puppet: Puppet, state: State, factor: float) -> State:
    """The state whose posed skin is nearest to this one's times `factor`."""
    nodes = puppet.fine.rigged
    growth = (factor - 1) * nodes.shaped(state.betas).vertices
    directions = nodes.points.shape_dirs.reshape(-1, len(state.betas))
    change = np.linalg.solve(directions.T @ directions + 1e-3 * np.eye(len(state.betas)), growth.ravel() @ directions)
    return State(state.translation * factor, state.pose, state.betas + change)


def concluded(free: Located, state: State, offsets: np.ndarray | None, known: Known, settings: FitSettings) -> ScanFit:
    """Measure and judge a final state, and move it to the library's own frame."""
    puppet, subject, cloud, tape = free.puppet, free.subject, free.cloud, Tape(free.puppet.model)
    placed = puppet.skin.placed(state)
    touch = contact(puppet, cloud, placed.positions)
    seen = seen_vertices(cloud, touch)
    evidence = evidence_for(puppet, cloud, state, touch, seen)
    if reason := verdict.hopeless(evidence):
        return ScanFit(verdict.FAILED, reason)
    place = placement_of(puppet, subject, state, known.up)
    to_scan = place.to_scan(subject.origin, free.scale.metres)
    body = Body(puppet.model, state.betas, place.pose(state), np.zeros(3), offsets, to_scan, known.sex)
    readings = tape.read(body.shaped.vertices)
    values = {name: float(reading.value) for name, reading in zip(tape.names, readings)}
    marks = dict(zip(tape.names, np.where(observed(puppet, state, seen, readings), "observed", "inferred").tolist()))
    reasons = ([free.scale.doubt] if free.scale.doubt else []) + verdict.doubts(evidence, subject.rival, settings)
    if known.measurements:
        scanned = {
            name: value for name, value in zip(tape.names, tape.of_shape(free.state.betas)) if marks[name] == "observed"
        }
        reasons = verdict.conflicts(known.measurements, scanned, values) + reasons
    closer = None
    if offsets is not None:
        skin = placed.skeleton.skin(placed.unposed + offsets, puppet.skin.points.skin_weights)
        closer = contact(puppet, cloud, skin, touch).distances
    return ScanFit(
        verdict.POOR if reasons else verdict.OK,
        "; ".join(reasons),
        body=body,
        measurements=values,
        marks={**marks, **dict.fromkeys(known.measurements, "given")},
        scale=free.scale,
        evidence=evidence,
        points=place.points(cloud.points),
        distances=touch.distances,
        offset_distances=closer,
        clutter=place.points(subject.set_aside * free.scale.metres),
        details={
            "flat_surfaces": len(subject.planes),
            "clutter_share": round(subject.clutter_share, 4),
            "hidden_share": round(subject.hidden_share, 4),
        },
    )
