"""The tissue of a new shape, from the references': by the paper's weights, a regression, or two plain baselines."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fleshfit.core.errors import FleshfitError
from fleshfit.tissue.distance import euclidean_distances, mahalanobis_distances
from fleshfit.tissue.parameters import HIGH, LOW, Tissue
from fleshfit.tissue.references import Reference
from fleshfit.tissue.regression import Regression

METHODS = ("nearest", "mean", "euclidean", "mahalanobis", "regression")


def inverse_distance_weights(distances: np.ndarray) -> np.ndarray:
    """wⱼ ∝ 1/dⱼ, summing to 1. At a reference, that reference has all the weight."""
    weights = 1 / distances if distances.all() else (distances == 0).astype(float)
    return weights / weights.sum()


class Interpolator:
    """`cached` keeps the regression's tuning in the cache folder, for references that will be used again."""

    def __init__(self, references: Sequence[Reference], cached: bool = False) -> None:
        if not references:
            raise FleshfitError("there are no reference subjects to interpolate")
        self.references = references
        self.shapes = np.array([reference.betas for reference in references])
        self.values = np.array([reference.tissue.values for reference in references])
        self._cached = cached

    @cached_property
    def regression(self) -> Regression:
        return Regression(self.shapes, self.values, self._cached)

    def weights(self, betas: np.ndarray, method: str) -> np.ndarray:
        """Each reference's share, for the methods other than the regression."""
        match method:
            case "nearest":
                return np.eye(len(self.shapes))[mahalanobis_distances(betas, self.shapes).argmin()]
            case "mean":
                return np.full(len(self.shapes), 1 / len(self.shapes))
            case "euclidean":
                return inverse_distance_weights(euclidean_distances(betas, self.shapes))
            case "mahalanobis":
                return inverse_distance_weights(mahalanobis_distances(betas, self.shapes))
        raise FleshfitError(f"no weights for the tissue method '{method}'; the choices are {', '.join(METHODS[:-1])}")

    def tissue(self, betas: np.ndarray, method: str) -> Tissue:
        if method == "regression":
            return Tissue(np.clip(self.regression.predict(betas)[0], LOW, HIGH))
        return Tissue(np.tensordot(self.weights(betas, method), self.values, 1))
