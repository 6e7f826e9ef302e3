"""A fit's judgement of itself. The thresholds are our own choice."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from fleshfit.fit.evidence import FAR, Evidence
from fleshfit.fit.settings import FitSettings
from fleshfit.measure.quantities import column_values

OK, POOR, FAILED = "ok", "poor", "failed"
_HOPELESS_DISTANCE = 0.015
_HOPELESS_UNEXPLAINED = 0.25
_HOPELESS_COVERAGE = 0.2
_HOPELESS_SURPRISE = 6.0
_STRAY_PATCH = 0.02  # m², half a hand
_LEAST_COVERAGE = 0.42
_SURPRISE = 3.0
_PAST_LIMITS = np.radians(12)
_RIVAL = 0.4
_CONFLICT = 0.06
_HEIGHT_CONFLICT = 0.025


def hopeless(evidence: Evidence) -> str | None:
    """Why this is no fit at all, if it is none."""
    if evidence.unexplained > _HOPELESS_UNEXPLAINED or evidence.median_distance > _HOPELESS_DISTANCE:
        return f"no person found: {evidence.unexplained:.0%} of the scan lies far from the best-fitting body"
    if evidence.coverage < _HOPELESS_COVERAGE:
        return f"no whole person found: the scan covers only {evidence.coverage:.0%} of the best-fitting body"
    if evidence.shape_surprise > _HOPELESS_SURPRISE:
        return "no person found: the shape that fits is no human one"
    return None


def doubts(evidence: Evidence, rival: float, settings: FitSettings) -> list[str]:
    """Each reason to call the fit poor."""
    e = evidence
    checks = {
        f"the median distance to the scan is {1000 * e.median_distance:.1f} mm (noise, loose clothes or a wrong pose)": (
            e.median_distance > settings.poor_distance
        ),
        f"{e.unexplained:.1%} of the scan is over {1000 * FAR:.0f} mm from the body (clothes, an object or a missed limb)": (
            e.unexplained > settings.poor_unexplained or e.stray_patch > _STRAY_PATCH
        ),
        f"the scan covers only {e.coverage:.0%} of the body": e.coverage < _LEAST_COVERAGE,
        f"the shape is unlike an adult's ({e.shape_surprise:.1f} standard deviations)": e.shape_surprise > _SURPRISE,
        f"a joint is {np.degrees(e.past_limits):.0f}° past its range": e.past_limits > _PAST_LIMITS,
        "the scan holds another large object or person, which was set aside": rival > _RIVAL,
    }
    return [reason for reason, applies in checks.items() if applies]


def conflicts(given: Mapping[str, float], scanned: Mapping[str, float], fitted: Mapping[str, float]) -> list[str]:
    """Given values that the scan contradicts, or that the body could not take. `scanned` has observed ones only."""
    found = []
    for name, value in given.items():
        ((column, shown),) = column_values({name: value}).items()
        limit = _HEIGHT_CONFLICT if name == "height" else _CONFLICT + 0.01 / value * (name != "volume")
        if abs(scanned.get(name, value) / value - 1) > limit:
            found.append(f"{column} is given as {shown:.1f}, but the scan shows {shown * scanned[name] / value:.1f}")
        elif abs(fitted[name] / value - 1) > 0.005:
            found.append(f"{column} is given as {shown:.1f}, but the body reaches {shown * fitted[name] / value:.1f}")
    return found
