"""Made-up subjects whose tissue is known, to test estimation on. No real 4D scan has been through it."""

from dataclasses import replace

import numpy as np

from fleshfit.body.stored import Body
from fleshfit.core.surface import vertex_normals
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate
from fleshfit.motion.motion import Clip, Motion
from fleshfit.tissue.estimation.sequence import RegisteredSequence
from fleshfit.tissue.flesh import Flesh
from fleshfit.tissue.parameters import HIGH, LOW, Tissue

# For Y_N, Y_T, ν, α and h, as logarithms: a person unlike the references as a whole, and each point on its own.
_WHOLE_BODY = np.log([1.6, 1.3, 0.97, 0.6, 0.88])
_SCATTER = np.array([0.3, 0.15, 0.03, 0.4, 0.2])


def hidden_tissue(tissue: Tissue, rng: np.random.Generator, softer: bool = False) -> Tissue:
    """Far from `tissue`, and not drawn from the prior: stiffer and thinner all over, or the reverse, and uneven."""
    scatter = _SCATTER * rng.standard_normal(tissue.values.shape)
    scatter[:, 1] += scatter[:, 0]
    whole = _WHOLE_BODY * (np.array([-0.5, -1.2, 1, -1, -1]) if softer else 1)
    return Tissue(np.clip(tissue.values * np.exp(whole + scatter), LOW, HIGH))


def simulated_sequence(
    body: Body, flesh: Flesh, motion: Motion, settings: SimulationSettings, skipped_seconds: float = 0.0
) -> RegisteredSequence:
    """A flawless registration. With the first seconds skipped, it begins while the flesh is in motion."""
    skins: list[np.ndarray] = []
    simulate(flesh.layer, flesh.material, motion, settings, on_frame=lambda at: skins.append(at.skin.astype("f4")))
    frames = slice(round(skipped_seconds * settings.frame_rate), len(skins))
    clip = Clip.from_poses(*motion.poses(motion.times(settings.frame_rate)[frames]), settings.frame_rate)
    return RegisteredSequence(motion.name, body, clip, np.array(skins[frames]))


def as_scanned(
    sequence: RegisteredSequence,
    rng: np.random.Generator,
    noise: float = 0.001,
    offset: float = 0.005,
    pose_offset: float = 0.0,
    pose_jitter: float = 0.0,
) -> RegisteredSequence:
    """With noise along each axis, and smooth bumps along the normal: fixed ones, and ones that come with the pose.

    All three are RMS values in metres. `pose_jitter`, in radians, is noise in the poses that are handed over.
    """
    body, clip = sequence.body.shaped, sequence.clip
    skeleton = body.skeleton(clip.rotations, clip.translation)
    fixed, *waves = np.sqrt(2) * np.sin(body.vertices @ rng.normal(0, 15, (3, 10)) + rng.uniform(0, 7, 10)).T
    # Each joint's bend raises bumps on the skin that it carries.
    bends = skeleton.local_rotations.reshape(len(clip), -1, 9)
    bends = (bends - bends.mean(axis=0)) * (np.arange(bends.shape[1]) > 0)[:, None]
    posed = np.einsum("fvk,kv->fv", body.model.skin_weights @ bends, waves)
    heights = offset * fixed + pose_offset * posed / (posed.std() or 1)
    bumps = heights[..., None] * vertex_normals(body.vertices, body.model.faces)
    vertices = sequence.vertices + noise * rng.standard_normal(sequence.vertices.shape, np.float32)
    for index, frame in enumerate(vertices):
        turns = (body.model.skin_weights @ skeleton.rotations[index].reshape(-1, 9)).reshape(-1, 3, 3)
        frame += np.einsum("vij,vj->vi", turns, bumps[index])
    shaken = clip.quaternions + pose_jitter / 2 * rng.standard_normal(clip.quaternions.shape)
    clip = replace(clip, quaternions=shaken / np.linalg.norm(shaken, axis=2, keepdims=True))
    return replace(sequence, clip=clip, vertices=vertices)
