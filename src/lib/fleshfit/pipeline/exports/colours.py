"""The colormap of the figures, for formats that store colours."""

import numpy as np
from matplotlib import colormaps


def colours_of(values: np.ndarray, top: float | None = None) -> np.ndarray:
    """sRGB from 0 to 1, (values, 3), on a scale from 0 to `top` (by default the largest value)."""
    return colormaps["turbo"](values / (top or values.max() or 1.0))[:, :3]
