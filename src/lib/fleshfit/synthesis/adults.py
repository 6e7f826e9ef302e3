"""Random adults from full Anny, over a wider range than any one population. The ranges are our choice."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from fleshfit.core.surface import enclosed_volume
from fleshfit.synthesis.anny_rig import AnnyBody, AnnyRig

HEIGHTS = (1.40, 2.05)
BODY_MASS_INDICES = (15.0, 45.0)
_DENSITY = 1000.0
_BATCH = 32
_CHANGE_SPREAD = 0.22
# Several of Anny's changes lengthen the same bone or reshape the same knee or skull; at full spread they add up oddly.
_NARROW_CHANGES = ("legs-height", "leg-height", "leg-scale-vert", "knee-circ", "leg-valgus", "-trans-", "head-")
# Anny's `weight` alone makes no truly heavy body, so these local changes grow with it.
_FAT_CHANGES = {
    "stomach-pregnant-incr": 0.25,
    "measure-waist-circ-incr": 0.8,
    "measure-hips-circ-incr": 0.45,
    "measure-bust-circ-incr": 0.3,
    "measure-underbust-circ-incr": 0.4,
    "measure-thigh-circ-incr": 0.3,
    "measure-neck-circ-incr": 0.4,
    "torso-scale-depth-incr": 0.4,
    "torso-scale-horiz-incr": 0.2,
    "hip-scale-depth-incr": 0.3,
    "hip-scale-horiz-incr": 0.2,
    "buttocks-volume-incr": 0.3,
    "upperleg-fat-incr": 0.5,
    "lowerleg-fat-incr": 0.4,
    "upperarm-fat-incr": 0.7,
    "lowerarm-fat-incr": 0.4,
    "neck-double-incr": 0.5,
    "head-fat-incr": 0.5,
}


@dataclass(frozen=True, eq=False)
class Adult:
    body: AnnyBody
    sex: str
    vertices: np.ndarray  # T-pose
    joints: np.ndarray


def random_adults(rig: AnnyRig, rng: np.random.Generator) -> Iterator[Adult]:
    """An endless run of left-right symmetric women and men within HEIGHTS and BODY_MASS_INDICES."""
    while True:
        female = np.arange(_BATCH) % 2 == 0
        fatness = rng.beta(1.3, 2.0, _BATCH) * 2.0 - 0.3
        for body, is_female in zip(
            rig.bodies(_phenotypes(rng, female, fatness), _changes(rig, rng, fatness)), female, strict=True
        ):
            vertices, joints = body.posed()
            height = np.ptp(vertices[:, 1])
            index = _DENSITY * enclosed_volume(vertices, rig.faces) / height**2
            if HEIGHTS[0] <= height <= HEIGHTS[1] and BODY_MASS_INDICES[0] <= index <= BODY_MASS_INDICES[1]:
                yield Adult(body, "female" if is_female else "male", vertices, joints)


def chosen_adult(rig: AnnyRig, sex: str, phenotypes: Mapping[str, float], changes: Mapping[str, float]) -> Adult:
    """An adult with these of Anny's phenotypes and local changes, and average in the rest."""
    (body,) = rig.bodies({"gender": float(sex == "female"), "age": 0.8, **phenotypes}, changes)
    return Adult(body, sex, *body.posed())


def _phenotypes(rng: np.random.Generator, female: np.ndarray, fatness: np.ndarray) -> dict[str, np.ndarray]:
    count = len(female)
    return {
        "gender": np.abs(female - rng.uniform(0, 0.2, count)),
        "age": rng.uniform(0.67, 0.97, count),
        "muscle": rng.uniform(0.05, 0.95, count) * np.clip(1.15 - 0.35 * fatness, 0, 1),
        "weight": 0.45 + 0.6 * fatness + rng.normal(0, 0.15, count),
        "height": rng.normal(0.35, 0.11, count),
        "proportions": rng.uniform(0.1, 0.9, count),
        "cupsize": np.where(female, np.clip(rng.normal(0.5 + 0.15 * fatness, 0.18), 0.1, 1.1), 0.5),
        "firmness": np.where(female, rng.uniform(0.15, 0.9, count), 0.5),
        **dict(zip(("african", "asian", "caucasian"), rng.dirichlet([0.8, 0.8, 1.2], count).T, strict=True)),
    }


def _changes(rig: AnnyRig, rng: np.random.Generator, fatness: np.ndarray) -> dict[str, np.ndarray]:
    """One draw serves a left change and its right twin. Changes that shift a part sideways are left out."""
    draws: dict[str, np.ndarray] = {}
    changes = {}
    for label in rig.local_changes:
        name = label.removeprefix("l-").removeprefix("r-")
        if name.endswith(("trans-out", "angle-out")) or name.startswith(("foot-trans", "hand-trans")):
            continue
        if name not in draws:
            spread = _CHANGE_SPREAD * (0.45 if any(word in name for word in _NARROW_CHANGES) else 1)
            draws[name] = rng.normal(0, spread, len(fatness)) + _FAT_CHANGES.get(name, 0) * fatness.clip(-0.2)
        changes[label] = draws[name]
    return changes
