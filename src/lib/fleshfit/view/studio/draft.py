"""The tissue being edited, with its history."""

import numpy as np

from fleshfit.tissue.control_points import POINT_NAMES
from fleshfit.tissue.parameters import HIGH, LOW, NAMES, Tissue


class Draft:
    """Edits pile up until `commit`, so that one drag of a slider is one step to undo."""

    def __init__(self, interpolated: Tissue, start: Tissue | None = None) -> None:
        self.interpolated = interpolated
        self.tissue = start or interpolated
        self._history, self._place = [self.tissue], 0

    def set(self, point: str, parameter: str, value: float) -> None:
        """In SI units. A control point stands for both sides of the body."""
        index = NAMES.index(parameter)
        self.tissue = self.tissue.edited(point, **{parameter: float(np.clip(value, LOW[index], HIGH[index]))})

    def reset(self, point: str | None = None) -> None:
        """Back to the interpolated values, at one point or at all."""
        if point is None:
            self.tissue = self.interpolated
        else:
            values = self.interpolated.values[POINT_NAMES.index(point)]
            self.tissue = self.tissue.edited(point, **dict(zip(NAMES, values, strict=True)))
        self.commit()

    def commit(self) -> None:
        if not same(self.tissue, self._history[self._place]):
            self._place += 1
            self._history[self._place :] = [self.tissue]

    def undo(self) -> None:
        self._go(-1)

    def redo(self) -> None:
        self._go(1)

    @property
    def can_undo(self) -> bool:
        return self._place > 0

    @property
    def can_redo(self) -> bool:
        return self._place < len(self._history) - 1

    @property
    def edited(self) -> np.ndarray:
        """For each control point, whether it differs from the interpolated values by more than a file's rounding."""
        return ~np.isclose(self.tissue.values, self.interpolated.values, rtol=1e-4, atol=0).all(axis=1)

    def _go(self, steps: int) -> None:
        self.commit()
        self._place = min(max(self._place + steps, 0), len(self._history) - 1)
        self.tissue = self._history[self._place]


def same(one: Tissue, other: Tissue) -> bool:
    return np.array_equal(one.values, other.values)
