"""What comes of fitting one scan."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from fleshfit.body.stored import Body
from fleshfit.fit.capture.frame import nearest_axis
from fleshfit.fit.evidence import Evidence
from fleshfit.fit.scale import Scale
from fleshfit.measure.quantities import column_values

REPORT_VERSION = 1


@dataclass(frozen=True, eq=False)
class ScanFit:
    """A failed fit has no body and no measurements. Points are in the frame of `body.posed()`: metres, Y up."""

    status: str  # ok, poor or failed
    reason: str = ""
    seconds: float = 0.0
    method: str = "fast"
    body: Body | None = None
    measurements: Mapping[str, float] = field(default_factory=dict)  # metres, cubic metres, kilograms
    marks: Mapping[str, str] = field(default_factory=dict)  # observed, inferred or given
    scale: Scale | None = None
    evidence: Evidence | None = None
    points: np.ndarray | None = None  # the sample of the scan that was fitted
    distances: np.ndarray | None = None  # from those points to the skin without offsets
    offset_distances: np.ndarray | None = None  # and with them
    clutter: np.ndarray | None = None  # a sample of the points set aside
    details: Mapping[str, Any] = field(default_factory=dict)  # further entries of the report

    @property
    def axes(self) -> dict[str, Any]:
        """The file's axes that lie nearest to up and to the facing, and the exact directions."""
        if self.body is None or self.body.to_scan is None:
            return {"up": None, "facing": None}
        turn = self.body.to_scan[:3, :3]
        up, facing = (turn[:, column] / np.linalg.norm(turn[:, column]) for column in (1, 2))
        exact = {"up_vector": up.round(4) + 0.0, "facing_vector": facing.round(4) + 0.0}
        return {"up": nearest_axis(up), "facing": nearest_axis(facing - 1e-6 * up), **exact}

    def report(self) -> dict[str, Any]:
        """The content of `report.json`."""
        report = {
            "format_version": REPORT_VERSION,
            "status": self.status,
            "reason": self.reason,
            "seconds": round(self.seconds, 3),
            "method": self.method,
            "unit": self.scale and (self.scale.unit or "from height"),
            "metres_per_unit": self.scale and self.scale.metres,
            **self.axes,
        }
        if self.body is None or self.evidence is None:
            return report
        for key, distances in (("median_distance_mm", self.distances), ("offset_distance_mm", self.offset_distances)):
            report[key] = None if distances is None else round(1000 * float(np.median(distances)), 3)
        columns = column_values(self.measurements)
        return {
            **report,
            "model": self.body.model.name,
            "evidence": {name: round(value, 5) for name, value in asdict(self.evidence).items()},
            **self.details,
            "measurements": {column: round(value, 3) for column, value in columns.items()},
            "marks": dict(zip(columns, self.marks.values())),
        }
