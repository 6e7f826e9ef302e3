"""What the recipe is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fleshfit.body.keypoints import Keypoints
from fleshfit.body.model import BodyModel
from fleshfit.body.stored import Body
from fleshfit.fit.patent.settings import PatentSettings

TERMS = ("chamfer", "joints", "angles", "measurements")


@dataclass(frozen=True, eq=False)
class Problem:
    model: BodyModel
    points: np.ndarray  # (points, 3), in metres, Y up, facing +Z
    keypoints: Keypoints  # in the same frame
    targets: Mapping[str, float]  # tape measurements, in SI units
    settings: PatentSettings


@dataclass(frozen=True, eq=False)
class PatentFit:
    body: Body
    losses: np.ndarray  # (rows, TERMS), weighted: at the start of each stage and after each iteration
    stages: np.ndarray  # (rows,), 1 or 2
    evaluations: int  # of the loss and its gradient
    seconds: float  # sampling and optimising, without starting Python or loading torch
    backend: str

    @property
    def history(self) -> dict[str, np.ndarray]:
        """Columns for a table or a plot."""
        return {"stage": self.stages, **dict(zip(TERMS, self.losses.T)), "total": self.losses.sum(axis=1)}
