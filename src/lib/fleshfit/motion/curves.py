"""Smooth curves through sampled frames: a penalised quintic spline (Eilers and Marx, 1996).

    minimise ‖B c − frames‖² + λ ‖Δ³ c‖²

This acts as a sixth-order low-pass filter without lag. Unlike a recursive filter it needs no padding, and it passes
constant acceleration unchanged right up to the ends, so a clip that starts in mid-flight gets no false jolt.
"""

import numpy as np
from scipy.interpolate import BSpline
from scipy.linalg import solveh_banded
from scipy.sparse import diags_array

DEGREE = 5
# Frames say little about what happens near half their rate; a cut-off above this share of the rate is lowered to it.
HIGHEST_CUTOFF = 0.4


def smooth_curve(frames: np.ndarray, frame_rate: float, cutoff_hz: float | None) -> BSpline:
    """The curve for three or more `frames` (count, values). It halves a wave at `cutoff_hz`; None keeps every frame."""
    count = len(frames)
    knots = np.arange(-DEGREE, count + DEGREE) / frame_rate
    basis = BSpline.design_matrix(knots[DEGREE:-DEGREE], knots, DEGREE)
    size = basis.shape[1]
    differences = diags_array([-1.0, 3.0, -3.0, 1.0], offsets=[0, 1, 2, 3], shape=(size - 3, size))
    normal = basis.T @ basis + _penalty(frame_rate, cutoff_hz) * (differences.T @ differences)
    bands = np.stack([np.pad(normal.diagonal(offset), (offset, 0)) for offset in range(DEGREE, -1, -1)])
    coefficients = solveh_banded(bands, basis.T @ frames, overwrite_b=True, check_finite=False)
    return BSpline(knots, coefficients, DEGREE)


def _penalty(frame_rate: float, cutoff_hz: float | None) -> float:
    if cutoff_hz is None:
        return 1e-10  # only settles the spline's freedom at its two ends
    phase = 2 * np.pi * min(cutoff_hz / frame_rate, HIGHEST_CUTOFF)
    basis_gain = (66 + 52 * np.cos(phase) + 2 * np.cos(2 * phase)) / 120
    return float(basis_gain**2 / (2 * np.sin(phase / 2)) ** 6)
