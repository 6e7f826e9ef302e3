"""Choosing shapes that widen a set of references."""

import numpy as np

from fleshfit.body.model import SEXES
from fleshfit.body.open_model import open_model
from fleshfit.tissue.distance import skin_coordinates

MIN_DISTANCE = 0.018  # the paper's 1.5, read as metres over SMPL's 6,890 vertices, as an RMS


def farthest_shapes(
    candidates: np.ndarray, count: int, kept: np.ndarray | None = None, min_distance: float = MIN_DISTANCE
) -> np.ndarray:
    """Up to `count` candidates, each the farthest from `kept` and from those before it, and none within `min_distance`.

    With nothing kept, the first is the candidate nearest to the middle.
    """
    places = skin_coordinates(candidates)
    nearest = np.full(len(places), np.inf)
    for place in [] if kept is None else skin_coordinates(kept):
        nearest = np.minimum(nearest, np.linalg.norm(places - place, axis=1))
    index = nearest.argmax() if np.isfinite(nearest).all() else np.linalg.norm(places - places.mean(0), axis=1).argmin()
    chosen: list[int] = []
    while len(chosen) < min(count, len(candidates)) and nearest[index] >= min_distance:
        chosen.append(int(index))
        nearest = np.minimum(nearest, np.linalg.norm(places - places[index], axis=1))
        index = nearest.argmax()
    return candidates[chosen]


def random_people(rng: np.random.Generator, count: int) -> np.ndarray:
    """Shapes of women and men in turn, (count, components)."""
    by_sex = [open_model().shape_prior(sex).sample(rng, (count + 1) // 2) for sex in SEXES]
    return np.stack(by_sex, axis=1).reshape(-1, open_model().component_count)[:count]
