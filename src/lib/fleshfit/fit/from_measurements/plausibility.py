"""Whether an adult can have the measurements asked for, and if not, the nearest ones that an adult can."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from fleshfit.fit.from_measurements.settings import GenerationSettings, leeway
from fleshfit.measure.population import Population

# Stopping a little inside the boundary keeps a suggested value possible after it has been rounded.
_INSIDE = 0.98
_HALVINGS = 20
_MODEL_LEEWAY = 1.15


class Plausibility:
    """The adults of one sex."""

    def __init__(self, population: Population, settings: GenerationSettings) -> None:
        self.population = population.widened("height", settings.height_spread)
        # ANSUR's separate readings do not know that span, shoulders and arms must add up. The model does.
        geometric = replace(population, log_covariance=_MODEL_LEEWAY**2 * population.model_log_covariance)
        self._geometric = geometric.widened("height", settings.height_spread)
        self.settings = settings

    def distance(self, given: Mapping[str, float]) -> float:
        return max(self.population.distance(given), self._geometric.distance(given))

    def allows(self, given: Mapping[str, float]) -> bool:
        if not given:
            return True
        if self.distance(given) > _distance_limit(len(given), self.settings.rarest) * leeway(len(given)) ** 0.5:
            return False
        expected = dict(zip(self.population.names, self.population.expected(given)[0]))
        (shortest, tallest), (thinnest, heaviest) = self.settings.height_range, self.settings.bmi_range
        height, mass = expected["height"], expected["mass"]
        return bool(shortest <= height <= tallest and thinnest <= mass / height**2 <= heaviest)

    def nearest(self, given: Mapping[str, float]) -> dict[str, float]:
        """Set aside the values that fit worst until the rest are possible; then bring each as close as it can come."""
        kept, aside = dict(given), []
        while not self.allows(kept):
            without = {name: {other: kept[other] for other in kept if other != name} for name in kept}
            worst = min(kept, key=lambda name: self.distance(without[name]))
            aside.append(worst)
            kept = without[worst]
        for name in reversed(aside):
            kept[name] = self._closest(kept, name, given[name])
        return {name: kept[name] for name in given}

    def _closest(self, kept: Mapping[str, float], name: str, wanted: float) -> float:
        if self.allows({**kept, name: wanted}):
            return wanted
        likeliest = float(self.population.expected(kept)[0][self.population.names.index(name)])
        possible, impossible = likeliest, wanted
        for _ in range(_HALVINGS):
            middle = possible**0.5 * impossible**0.5
            possible, impossible = (middle, impossible) if self.allows({**kept, name: middle}) else (possible, middle)
        return likeliest + _INSIDE * (possible - likeliest)


@cache
def _distance_limit(count: int, rarest: float) -> float:
    """The Mahalanobis distance that a share `rarest` of a normal population exceeds, in `count` dimensions."""
    from scipy.special import chdtri

    return float(chdtri(count, rarest) ** 0.5)
