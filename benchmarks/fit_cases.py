"""Synthetic scans for the fit's benchmarks: bodies from full Anny, in poses from the public motion clips."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.body.skeleton import BODY_JOINTS
from fleshfit.core.public import public_file
from fleshfit.fit.result import ScanFit
from fleshfit.motion.loading import load_motion
from fleshfit.motion.motion import Motion
from fleshfit.synthesis.adults import Adult, random_adults
from fleshfit.synthesis.anny_rig import anny_rig
from fleshfit.synthesis.scans import SyntheticScan, scan_of

# Settings were chosen on seed 1 alone.
REPORTED_SEED = 2027
# How people stand in scanners: rotation vectors of the left joints.
STANCES = {
    "arms out": {"shoulder": (0, -0.05, -0.1), "hip": (0, 0, 0.08)},
    "A-pose": {"collar": (0, 0, -0.12), "shoulder": (0, 0, -0.7), "elbow": (0, -0.15, 0), "hip": (0, 0, 0.04)},
    "handrails": {"collar": (0, 0, -0.14), "shoulder": (0, -0.1, -0.95), "elbow": (0, -0.7, 0)},
}
_EXTREMITIES = [at for at, name in enumerate(BODY_JOINTS) if name.endswith(("head", "wrist", "ankle", "foot"))]


@dataclass(frozen=True, eq=False)
class Case:
    scan: SyntheticScan
    t_pose: np.ndarray  # the true vertices
    clip: str


_rig = cache(anny_rig)


@cache
def _clips() -> list[Motion]:
    return [load_motion(path) for path in sorted(public_file("motions/12_01_walk.bvh").parent.glob("*.bvh"))]


def adults(rng: np.random.Generator) -> Iterator[Adult]:
    return random_adults(_rig(), rng)


def mocap_case(adult: Adult, rng: np.random.Generator, count: int = 200_000) -> Case:
    """A random frame of a random clip, the fingers anywhere from flat to a fist, scanned with 2 mm noise and holes."""
    clip = _clips()[rng.integers(len(_clips()))]
    curls = rng.uniform(0, 1.3, 2)[:, None] * [[0, 0, -1], [0, 0, 1]]
    pose = np.vstack([clip.poses(rng.uniform(0, clip.duration))[0], curls])
    return Case(scan_of(adult, pose, rng, count), adult.vertices, clip.name)


def stance_case(adult: Adult, stance: str, rng: np.random.Generator, count: int = 200_000) -> Case:
    pose = np.zeros((len(BODY_JOINTS), 3))
    for joint, bend in STANCES[stance].items():
        pose[BODY_JOINTS.index(f"left_{joint}")] = bend
        pose[BODY_JOINTS.index(f"right_{joint}")] = np.multiply(bend, [1, -1, -1])
    return Case(scan_of(adult, pose, rng, count), adult.vertices, stance)


def trunk_and_limbs(model: BodyModel) -> np.ndarray:
    return model.body_weights[:, _EXTREMITIES].sum(axis=1) < 0.5


def vertex_error(fit: ScanFit, scan: SyntheticScan) -> float:
    """The mean distance from each fitted vertex of the trunk and limbs, without offsets, to the same true vertex."""
    if fit.body is None or fit.body.to_scan is None:
        return np.nan
    to_truth = np.linalg.inv(scan.to_scan) @ fit.body.to_scan
    vertices = fit.body.posed(with_offsets=False).vertices @ to_truth[:3, :3].T + to_truth[:3, 3]
    return float(np.linalg.norm(vertices - scan.vertices, axis=1)[trunk_and_limbs(fit.body.model)].mean())
