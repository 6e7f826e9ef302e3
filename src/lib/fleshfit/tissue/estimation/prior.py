"""What is believed before the sequence is seen: θ is normal about the starting tissue. The widths are our choice."""

from functools import cache

import numpy as np
from scipy.spatial.distance import cdist

from fleshfit.body.open_model import open_model
from fleshfit.tissue.control_points import control_vertices

# Five independent ways for log (Y_N, Y_T, ν, α, h) to vary, each as one standard deviation.
_CHANGES = np.array(
    [
        [0.5, 0.5, 0, 0, 0],
        [-0.15, 0.15, 0, 0, 0],
        [0, 0, 0.04, 0, 0],
        [0, 0, 0, 0.6, 0],
        [0, 0, 0, 0, 0.25],
    ]
)
# Shares of the variance: the whole person, a region of this size in metres, and one control point.
_PERSON, _REGION, _POINT = 0.4, 0.3, 0.3
_REGION_SIZE = 0.2


@cache
def prior_covariance(width: float = 1.0) -> np.ndarray:
    """Of θ flattened: the parameters of one control point lie side by side."""
    places = open_model().template[control_vertices(open_model())[0]]
    between = _PERSON + _REGION * np.exp(-cdist(places, places) / _REGION_SIZE) + _POINT * np.eye(len(places))
    return width**2 * np.kron(between, _CHANGES.T @ _CHANGES)
