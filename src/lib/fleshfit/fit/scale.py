"""Metres per file unit: as the user says, as the body's size shows, or from a given height. Never a guess."""

from __future__ import annotations

from dataclasses import dataclass

from fleshfit.core.errors import FleshfitError
from fleshfit.core.units import METRES_PER_UNIT
from fleshfit.fit.capture.frame import unit_for
from fleshfit.fit.known import NO_UNIT, Known

_USUAL_HEIGHT = 1.7
_ROUGHNESS = 1.08  # of a stature judged from keypoints
_HEIGHT_TOLERANCE = 0.05  # hair, shoes and posture explain less than this


class UnknownScaleError(FleshfitError):
    """The scan shows a person, but not how large."""


@dataclass(frozen=True)
class Scale:
    metres: float
    unit: str | None  # None if the scale comes from the given height
    doubt: str = ""


@dataclass(frozen=True, eq=False)
class ScaleFinder:
    """Both methods take the person's stature in file units."""

    known: Known
    normalised: bool

    def rough(self, stature: float) -> float:
        """Good enough to fit with; it may be made up."""
        unit = self._unit(stature, _ROUGHNESS)
        return METRES_PER_UNIT[unit] if unit else self.known.measurements.get("height", _USUAL_HEIGHT) / stature

    def final(self, stature: float) -> Scale:
        if unit := self._unit(stature, 1):
            return Scale(METRES_PER_UNIT[unit], unit)
        if "height" in self.known.measurements:
            return Scale(self.known.measurements["height"] / stature, None, self._doubt(stature))
        advice = "give the person's height, as in --measure height=172cm, or the file's unit with --unit"
        if self.known.unit == NO_UNIT:
            raise UnknownScaleError(f"the scale is unknown: {advice}")
        cause = (
            "it was scaled to fit a unit box or ball" if self.normalised else "no adult's height in m, cm, mm or inches"
        )
        raise UnknownScaleError(f"the scale cannot be known (the body is {stature:.4g} units tall: {cause}); {advice}")

    def _doubt(self, stature: float) -> str:
        """A mistyped height would otherwise resize a good scan, and all its measurements, without a word."""
        unit = None if self.known.unit or self.normalised else unit_for(stature)
        if unit is None:
            return ""
        given, seen = 100 * self.known.measurements["height"], 100 * stature * METRES_PER_UNIT[unit]
        return (
            f"height is given as {given:.1f} cm, but the scan shows {seen:.1f} cm if it is in {unit}, and was resized; "
            "correct the height, or confirm it with --unit unknown"
        )

    def _unit(self, stature: float, slack: float) -> str | None:
        if self.known.unit or self.normalised:
            return None if self.known.unit == NO_UNIT else self.known.unit
        unit, given = unit_for(stature, slack), self.known.measurements.get("height")
        if unit and given and abs(stature * METRES_PER_UNIT[unit] / given - 1) > _HEIGHT_TOLERANCE + slack - 1:
            return None
        return unit
