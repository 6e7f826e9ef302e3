"""A fit's judgement of itself. The thresholds are our own choice."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from fleshfit.fit.evidence import Evidence
from fleshfit.fit.settings import FitSettings
from fleshfit.measure.definitions import load_definitions
from fleshfit.measure.quantities import shown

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
_CONFLICT_SLACK = 0.01  # m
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
    distance, surprise = evidence.median_distance, evidence.shape_surprise
    checks = [
        (
            distance > settings.poor_distance,
            f"the median distance to the scan is {1000 * distance:.1f} mm (noise, loose clothes or a wrong pose)",
        ),
        (
            evidence.unexplained > settings.poor_unexplained or evidence.stray_patch > _STRAY_PATCH,
            f"{evidence.unexplained:.1%} of the scan lies far from the body (clothes, an object or a wrong pose)",
        ),
        (evidence.coverage < _LEAST_COVERAGE, f"the scan covers only {evidence.coverage:.0%} of the body"),
        (surprise > _SURPRISE, f"the shape is unlike an adult's ({surprise:.1f} standard deviations)"),
        (evidence.past_limits > _PAST_LIMITS, f"a joint is {np.degrees(evidence.past_limits):.0f}° past its range"),
        (rival > _RIVAL, "the scan holds another large object or person, which was set aside"),
    ]
    return [reason for applies, reason in checks if applies]


def conflicts(given: Mapping[str, float], scanned: Mapping[str, float], fitted: Mapping[str, float]) -> list[str]:
    """Given values that the scan contradicts, or that the body could not take. `scanned` has observed ones only."""
    found = []
    for name, value in given.items():
        quantity = load_definitions().measurements[name].quantity
        stated = f"{name} is given as {shown(value, quantity)}"
        limit = _HEIGHT_CONFLICT if name == "height" else _CONFLICT + (quantity == "length") * _CONFLICT_SLACK / value
        if abs(scanned.get(name, value) / value - 1) > limit:
            found.append(f"{stated}, but the scan shows {shown(scanned[name], quantity)}")
        elif abs(fitted[name] / value - 1) > 0.005:
            found.append(f"{stated}, but the body reaches {shown(fitted[name], quantity)}")
    return found
