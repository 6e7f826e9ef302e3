"""A Gaussian process from shape to the logarithms of the tissue parameters.

    k(x, x') = trend (1 + x·x') + bend exp(−|x − x'|² / 2ℓ²) + own exp(−|x − x'|² / 2ℓ₀²)

x is the shape's skin coordinates, with the first component, mostly height, cut down to the size of the second: it would
swamp the rest, and says little about tissue. The linear term reaches outside the references. The last term is what
belongs to one subject alone: ℓ₀ is a few millimetres, so it acts as noise for other bodies, and a reference still gets
its own values.

scikit-learn chooses trend, bend, ℓ and own by marginal likelihood. It takes seconds to import, so the four numbers are
kept in the cache folder, and prediction needs only NumPy.
"""

import hashlib
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fleshfit.core.archives import read_arrays, write_arrays
from fleshfit.core.errors import FileError
from fleshfit.core.files import cache_folder
from fleshfit.tissue.distance import skin_coordinates

if TYPE_CHECKING:
    from sklearn.gaussian_process import GaussianProcessRegressor

_UNIT = 0.025  # metres of skin distance, about the spread of real people
_OWN_LENGTH = 0.003 / _UNIT
_JITTER = 1e-8
_MAX_TUNING_SUBJECTS = 150  # scikit-learn's gradient needs subjects² x outputs of memory
_CACHE_VERSION = 1


class Kernel(NamedTuple):
    trend: float
    bend: float
    length: float
    own: float

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        products = x @ y.T
        squares = np.maximum((x**2).sum(1)[:, None] + (y**2).sum(1) - 2 * products, 0)
        bend, own = (np.exp(-squares / (2 * length**2)) for length in (self.length, _OWN_LENGTH))
        return self.trend * (1 + products) + self.bend * bend + self.own * own


class Regression:
    """Fitted to shapes (subjects, components) and their positive values (subjects, ...)."""

    def __init__(self, betas: np.ndarray, values: np.ndarray, cached: bool = False) -> None:
        logs = np.log(values)
        self._centre, self._mean, self._spread = betas.mean(axis=0), logs.mean(axis=0), logs.std(axis=0)
        self._varies = self._spread > 1e-9
        self.inputs = self.coordinates(betas)
        self.targets = (logs - self._mean)[:, self._varies] / self._spread[self._varies]
        self.kernel = (_cached_kernel if cached else _tuned_kernel)(self.inputs, self.targets)
        self._covariance = self.kernel(self.inputs, self.inputs) + _JITTER * np.eye(len(betas))

    def coordinates(self, betas: np.ndarray) -> np.ndarray:
        changes = np.atleast_2d(betas) - self._centre
        first, second = np.linalg.norm(skin_coordinates(np.eye(2, changes.shape[1])), axis=1)
        changes[:, 0] *= second / first
        return skin_coordinates(changes) / _UNIT

    def predict(self, betas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The median values for one shape, and the standard deviations of their logarithms."""
        x = self.coordinates(betas)
        similarities = self.kernel(self.inputs, x)[:, 0]
        weights = np.linalg.solve(self._covariance, similarities)
        logs = self._mean.copy()
        logs[self._varies] += weights @ self.targets * self._spread[self._varies]
        variance = max(self.kernel(x, x).item() - weights @ similarities, 0)
        return np.exp(logs), np.sqrt(variance) * self._spread


def fitted_process(inputs: np.ndarray, targets: np.ndarray) -> GaussianProcessRegressor:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct

    kernel = (
        ConstantKernel(1.0, (1e-2, 1e2)) * DotProduct(1.0, "fixed")
        + ConstantKernel(0.3, (1e-3, 1e2)) * RBF(1.5, (0.5, 10.0))
        + ConstantKernel(0.03, (1e-3, 1e1)) * RBF(_OWN_LENGTH, "fixed")
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a term that the data do not need ends on its bound
        return GaussianProcessRegressor(kernel, alpha=_JITTER).fit(inputs, targets)


def _tuned_kernel(inputs: np.ndarray, targets: np.ndarray) -> Kernel:
    if targets.size == 0:
        return Kernel(1.0, 1.0, 1.0, 1.0)  # all references agree, so any kernel predicts their values
    # Subjects of one shape and different values fit no kernel, and would drive it to its bounds.
    rows = np.sort(np.unique(inputs.round(6), axis=0, return_index=True)[1])
    rows = rows[:: -(-len(rows) // _MAX_TUNING_SUBJECTS)]
    return Kernel(*np.exp(fitted_process(inputs[rows], targets[rows]).kernel_.theta).tolist())


def _cached_kernel(inputs: np.ndarray, targets: np.ndarray) -> Kernel:
    data = np.round(np.hstack([inputs, targets]) * 1e4).astype(np.int64)
    path = cache_folder() / "regression" / f"{hashlib.sha256(data.tobytes()).hexdigest()[:16]}_{_CACHE_VERSION}.npz"
    if path.is_file():
        return Kernel(*read_arrays(path)["kernel"])
    kernel = _tuned_kernel(inputs, targets)
    with suppress(FileError):  # without a cache, the next start is only slower
        write_arrays(path, {"kernel": kernel})
    return kernel
