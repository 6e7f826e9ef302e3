"""What a sequence says about the flesh: the skin's displacement u = A⁻¹ (x − s), once the pose is undone."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.ndimage import binary_dilation

from fleshfit.core.errors import FleshfitError
from fleshfit.core.surface import vertex_areas
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.motion.curves import smooth_curve
from fleshfit.motion.motion import Motion
from fleshfit.tissue.estimation.alignment import bare_skin
from fleshfit.tissue.estimation.sequence import RegisteredSequence
from fleshfit.tissue.estimation.settings import EstimationSettings

MAX_FRAME_RATE = 60.0  # faster sequences are filtered, then thinned
LEAST_DETERMINANT = 0.3  # of A; a sharp twist flattens the skin, and its displacement cannot be recovered
# In metres, from a vertex's usual place and from the median of five frames. Beyond them its registration has failed.
MAX_DISPLACEMENT, MAX_SPIKE = 0.15, 0.03
LEAST_COMPARED_SECONDS = 0.3
_FRAMES_PER_BATCH = 32


@dataclass(frozen=True, eq=False)
class Observations:
    motion: Motion
    simulation: SimulationSettings  # at the rate of these frames
    vertices: np.ndarray  # the skin vertices that have flesh under them
    areas: np.ndarray  # (vertices,)
    from_nodes: sparse.csr_array  # (vertices, free nodes)
    offsets: np.ndarray  # (vertices, 3): where the registered skin usually lies, from the body model's
    displacement: np.ndarray  # (frames, vertices, 3), less those offsets
    trusted: np.ndarray  # (frames, vertices): the samples to compare
    set_aside: float  # the share of samples that were missing or wild


def observe(
    sequence: RegisteredSequence, layer: Layer, settings: EstimationSettings, simulation: SimulationSettings
) -> Observations:
    """Poses and displacements pass the same filter, so that for small motions one still causes exactly the other."""
    clip, vertices = sequence.clip, layer.moving_vertices
    raw = np.concatenate([_unposed(sequence, vertices, first) for first in range(0, len(clip), _FRAMES_PER_BATCH)])
    seen = np.isfinite(raw).all(axis=2)
    offsets = np.median(_bridged(raw, seen), axis=0)
    raw -= offsets
    good = seen & (np.linalg.norm(raw, axis=2) < MAX_DISPLACEMENT) & ~_spikes(raw)
    stride = math.ceil(clip.frame_rate / MAX_FRAME_RATE - 0.01)
    times = np.arange(0, len(clip), stride) / clip.frame_rate
    curve = smooth_curve(_bridged(raw, good).reshape(len(clip), -1), clip.frame_rate, settings.cutoff_hz)
    # The filter smears a bridged sample over its neighbours.
    trusted = ~binary_dilation(~good, np.ones((3, 1), bool))[::stride] & (times >= settings.settling_seconds)[:, None]
    if trusted.sum(axis=0).max() * stride / clip.frame_rate < LEAST_COMPARED_SECONDS:
        raise FleshfitError(
            f"{sequence.name} leaves under {LEAST_COMPARED_SECONDS:g} s to compare, after "
            f"{settings.settling_seconds:g} s of settling and with {1 - good.mean():.0%} of its samples missing or wild"
        )
    assert layer.skin_shares is not None
    return Observations(
        motion=clip.motion(sequence.name, settings.cutoff_hz),
        simulation=replace(simulation, frame_rate=clip.frame_rate / stride),
        vertices=vertices,
        areas=vertex_areas(layer.body.vertices, layer.body.model.faces)[vertices],
        from_nodes=layer.skin_shares[vertices],
        offsets=offsets,
        displacement=curve(times).astype(np.float32).reshape(len(times), -1, 3),
        trusted=trusted,
        set_aside=float(1 - good.mean()),
    )


def _unposed(sequence: RegisteredSequence, vertices: np.ndarray, first: int) -> np.ndarray:
    frames = slice(first, first + _FRAMES_PER_BATCH)
    places, turns = bare_skin(sequence.body.shaped, sequence.clip[frames], vertices)
    adjugates = np.cross(turns[..., [1, 2, 0], :], turns[..., [2, 0, 1], :])
    determinants = np.einsum("fvi,fvi->fv", adjugates[..., 0, :], turns[..., 0, :])[..., None]
    scaled = np.einsum("fvji,fvj->fvi", adjugates, sequence.vertices[frames, vertices] - places)
    return (scaled / np.where(determinants > LEAST_DETERMINANT, determinants, np.nan)).astype(np.float32)


def _bridged(values: np.ndarray, good: np.ndarray) -> np.ndarray:
    """In place: straight lines across each vertex's gaps."""
    for vertex in np.flatnonzero(~good.all(axis=0)):
        known, gaps = np.flatnonzero(good[:, vertex]), np.flatnonzero(~good[:, vertex])
        for series in values[:, vertex].T:
            series[gaps] = np.interp(gaps, known, series[known]) if len(known) else 0
    return values


def _spikes(values: np.ndarray) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, [(2, 2), (0, 0), (0, 0)], "reflect"), 5, axis=0)
    usual = np.array([np.sort(window, axis=2)[..., 2] for window in windows])
    return np.linalg.norm(values - usual, axis=2) > MAX_SPIKE
