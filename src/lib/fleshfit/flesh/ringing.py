"""Frequency and damping, read off the free vibration that follows a jolt."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate_skin
from fleshfit.flesh.specimens import jolt, top_centre

# Of the slab's thickness: small enough that the flesh answers linearly.
SLAB_JOLT = 0.01


class Ringing(NamedTuple):
    frequency: float  # Hz, undamped
    damping_ratio: float


def fit_ringing(times: np.ndarray, signal: np.ndarray) -> Ringing:
    """The damped sine wave nearest to evenly spaced samples."""
    times, signal = times - times[0], signal / np.abs(signal).max()

    def misfit(guess: np.ndarray) -> np.ndarray:
        wave = np.exp((-guess[1] + 1j * guess[0]) * times)
        basis = np.stack([wave.real, wave.imag], axis=1)
        return basis @ np.linalg.lstsq(basis, signal)[0] - signal

    padded = 16 * len(times)
    peak = 2 * np.pi * np.fft.rfftfreq(padded, times[1])[np.abs(np.fft.rfft(signal, padded)).argmax()]
    damped, decay = least_squares(misfit, [peak, 0.1 * peak]).x
    natural = float(np.hypot(damped, decay))
    return Ringing(natural / (2 * np.pi), decay / natural)


def ring_slab(
    slab: Layer,
    material: Material,
    steps_per_second: float,
    spectral_radius: float = SimulationSettings.spectral_radius,
) -> tuple[np.ndarray, np.ndarray, Ringing]:
    """Jolt a slab sideways. Returns the times, its top's sliding in metres, and the fit to three free periods."""
    thickness = float(slab.thickness[0])
    period = 1 / float(np.mean(material.shear_frequency(thickness)))
    # A jolt longer than the period leaves the overtones almost silent.
    motion = jolt(4.5 * period, (SLAB_JOLT * thickness, 0, 0), 1.5 * period)
    settings = SimulationSettings(steps_per_second, steps_per_second, spectral_radius=spectral_radius, tolerance=1e-3)
    times, sliding = (
        motion.times(steps_per_second),
        simulate_skin(slab, material, motion, settings)[1][:, top_centre(slab), 0],
    )
    return times, sliding, fit_ringing(times[times > 1.5 * period], sliding[times > 1.5 * period])
