"""Which parameters a sequence determines, from the curvature of the objective at the estimate (Laplace's method)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fleshfit.tissue.control_points import POINT_NAMES
from fleshfit.tissue.parameters import NAMES

if TYPE_CHECKING:
    from pandas import DataFrame

# Products of powers of (Y_N, Y_T, ν, α, h), by their exponents. The shear modulus G goes as √(Y_N Y_T).
QUANTITIES = {
    "G/h²": (0.5, 0.5, 0, 0, -2),
    "h": (0, 0, 0, 0, 1),
    "G": (0.5, 0.5, 0, 0, 0),
    "Y_T/Y_N": (-1, 1, 0, 0, 0),
    "ν": (0, 0, 1, 0, 0),
    "α": (0, 0, 0, 1, 0),
}


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Covariances of θ. A deviation of a logarithm is a relative one: 0.1 is about 10%."""

    prior: np.ndarray
    posterior: np.ndarray

    @property
    def determined(self) -> float:
        """How many independent combinations of the parameters the data settle, rather than the prior."""
        return float(len(self.prior) - np.trace(np.linalg.solve(self.prior, self.posterior)))

    def at_point(self, point: str, prior: bool = False) -> np.ndarray:
        """The covariance of one control point's five parameters."""
        return self._blocks(prior)[POINT_NAMES.index(point)]

    def deviations(self, exponents: np.ndarray, prior: bool = False) -> np.ndarray:
        """Of products of the parameters (quantities, 5), at each control point: (points, quantities)."""
        return np.sqrt(np.einsum("qk,ckl,ql->cq", exponents, self._blocks(prior), exponents))

    def table(self) -> DataFrame:
        """The deviations in percent, of the five parameters and of G/h²."""
        from pandas import DataFrame, Index

        deviations = 100 * self.deviations(np.vstack([np.eye(len(NAMES)), QUANTITIES["G/h²"]]))
        columns = [f"{name}_percent" for name in (*NAMES, "stiffness_over_thickness_squared")]
        return DataFrame(deviations, Index(POINT_NAMES, name="point"), columns)

    def left_open(self) -> DataFrame:
        """The deviation of each of `QUANTITIES` as a share of the prior's: 0 is settled, 1 is nothing learnt."""
        from pandas import DataFrame, Index

        exponents = np.array(list(QUANTITIES.values()))
        shares = self.deviations(exponents) / self.deviations(exponents, prior=True)
        return DataFrame(shares, Index(POINT_NAMES, name="point"), list(QUANTITIES))

    def _blocks(self, prior: bool) -> np.ndarray:
        return np.einsum(
            "ckcl->ckl", (self.prior if prior else self.posterior).reshape(2 * (len(POINT_NAMES), len(NAMES)))
        )
