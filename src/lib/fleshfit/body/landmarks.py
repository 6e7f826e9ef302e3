"""Named points and lines on the skin. They are set on the open model and carried over to any other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import yaml

from fleshfit.body.model import BodyModel
from fleshfit.core.arrays import Array, like

LANDMARKS_FILE = Path(__file__).with_name("landmarks.yaml")


@dataclass(frozen=True, eq=False)
class SkinPoints:
    """Points that are each a weighted sum of a few vertices."""

    vertex_ids: np.ndarray  # (points, corners)
    weights: np.ndarray  # (points, corners), each row summing to one

    def positions(self, vertices: Array) -> Array:
        """(..., points, 3) on vertices (..., vertices, 3)."""
        return (vertices[..., self.vertex_ids, :] * like(self.weights[..., None], vertices)).sum(-2)

    @staticmethod
    def joined(parts: Sequence[SkinPoints]) -> SkinPoints:
        return SkinPoints(np.vstack([part.vertex_ids for part in parts]), np.vstack([part.weights for part in parts]))


@cache
def open_landmarks() -> Mapping[str, Sequence[int]]:
    """Each landmark's vertex on the open model; a line has several."""
    named = yaml.safe_load(LANDMARKS_FILE.read_text(encoding="utf-8"))
    return {name: np.atleast_1d(ids).tolist() for name, ids in named.items()}


def landmarks(model: BodyModel, on_open_model: Mapping[str, Sequence[int]] | None = None) -> dict[str, SkinPoints]:
    """The built-in landmarks, or the given vertices of the open model, on `model`."""
    named = on_open_model or open_landmarks()
    if model.source is None:  # spares the import of SciPy
        return {name: SkinPoints(np.array(ids)[:, None], np.ones((len(ids), 1))) for name, ids in named.items()}
    from fleshfit.body.transfer import correspondence

    return {name: SkinPoints(*correspondence(model).anchors(np.array(ids))) for name, ids in named.items()}
