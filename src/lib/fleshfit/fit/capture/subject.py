"""The person in a scan, ready to be fitted."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fleshfit.fit.capture.cloud import Cloud, averaged, cloud_from, diameter, evened
from fleshfit.fit.capture.clutter import MIN_POINTS, Cleared, NoSubjectError, Plane, cleared
from fleshfit.fit.capture.outside import oriented
from fleshfit.scan.reading import Scan
from fleshfit.scan.sampling import surface_points

_POOL = 5  # the sample is drawn from this many times as many points, most of which may be floor


@dataclass(frozen=True, eq=False)
class Subject:
    """Lengths are in the file's unit, and measured from `origin`."""

    cloud: Cloud
    steady: Cloud  # the same points, each averaged with the scan's other points round it
    origin: np.ndarray  # (3,), near the person; surveyed coordinates are too large for single precision
    planes: tuple[Plane, ...]  # floor, turntable, walls
    set_aside: np.ndarray  # (points, 3), a sample of the clutter
    clutter_share: float
    hidden_share: float  # of the surface, lying inside the body
    rival: float  # see `Cleared`


def find_subject(scan: Scan, count: int, clear: bool = True) -> Subject:
    """About `count` points of the person's outer surface."""
    pool = surface_points(scan, _POOL * count)[0]
    pool = pool[np.random.default_rng(0).permutation(len(pool))]
    if len(pool) < MIN_POINTS:
        raise NoSubjectError(f"the scan has only {len(pool)} points; a fit needs {MIN_POINTS}")
    origin = np.median(pool[:2000], axis=0)
    pool = pool - origin
    found = cleared(pool) if clear else Cleared(pool, (), 0.0)
    person = found.points
    size = diameter(person)
    surface = cloud_from(evened(person, count, size / 50), size)
    is_outer = np.zeros(len(surface), bool)
    if len(surface) >= MIN_POINTS and surface.areas.sum() > 0:
        surface, is_outer = oriented(surface)
    if is_outer.sum() < MIN_POINTS / 2:
        raise NoSubjectError("no person found: the points do not form a surface")
    sample = pool[:count]
    aside = sample[~np.isin(sample[:, 0], person[:count, 0])]
    shares = 1 - len(person) / len(pool), 1 - float(is_outer.mean())
    return Subject(
        surface[is_outer], averaged(surface, person)[is_outer], origin, found.planes, aside, *shares, found.rival
    )
