"""Agreement between fitted and tape measurements of the same people (Bland and Altman, 1986)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

_LIMITS_Z = 1.96
People = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True, eq=False)
class Agreement:
    """Differences are fit minus tape. With a single person the spread, and all that follows from it, is NaN."""

    name: str
    fitted: np.ndarray
    taped: np.ndarray

    @property
    def differences(self) -> np.ndarray:
        return self.fitted - self.taped

    @property
    def bias(self) -> float:
        return float(self.differences.mean())

    @property
    def spread(self) -> float:
        return float(self.differences.std(ddof=1)) if len(self.fitted) > 1 else np.nan

    @property
    def limits(self) -> tuple[float, float]:
        """Between these lie 95% of the differences, if they are normally distributed."""
        return self.bias - _LIMITS_Z * self.spread, self.bias + _LIMITS_Z * self.spread

    @property
    def bias_margin(self) -> float:
        """Half the width of the bias's 95% confidence interval."""
        return float(stdtrit(len(self.fitted) - 1, 0.975) * self.spread / np.sqrt(len(self.fitted)))


def agreements(fitted: People, taped: People) -> list[Agreement]:
    """One for each measurement that some person, matched by id, has on both sides."""
    pairs: dict[str, list[tuple[float, float]]] = {}
    for person, values in taped.items():
        for name, value in values.items():
            if name in fitted.get(person, {}):
                pairs.setdefault(name, []).append((fitted[person][name], value))
    return [Agreement(name, *np.transpose(both)) for name, both in pairs.items()]
