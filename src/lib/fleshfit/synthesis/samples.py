"""The sample scans in `data/`, each with the truth it was made from."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import trimesh

from fleshfit.body.skeleton import SMPL_JOINTS
from fleshfit.core.archives import write_arrays
from fleshfit.core.files import atomic_path
from fleshfit.synthesis.adults import Adult, chosen_adult
from fleshfit.synthesis.anny_rig import AnnyRig
from fleshfit.synthesis.scans import scan_of

_POINTS = 40_000
_Bends = Mapping[str, tuple[float, float, float]]
# Rotation vectors of middle and left joints; the right side mirrors them.
_A_POSE: _Bends = {"left_collar": (0, 0, -0.12), "left_shoulder": (0, 0, -0.75), "left_elbow": (0, -0.2, 0)}
_T_POSE: _Bends = {"left_shoulder": (0, -0.05, -0.08)}
_SEATED: _Bends = {
    "spine1": (0.12, 0, 0),
    "left_hip": (-1.35, 0, 0.1),
    "left_knee": (1.35, 0, 0),
    "left_collar": (0, 0, -0.14),
    "left_shoulder": (0, -0.15, -1.05),
    "left_elbow": (0, -1.2, 0),
    "left_hand": (0, 0, -1.1),
}


def write_samples(rig: AnnyRig, folder: Path) -> None:
    woman = chosen_adult(rig, "female", {"height": 0.34, "weight": 0.9, "cupsize": 0.65}, {"buttocks-volume-incr": 0.3})
    man = chosen_adult(
        rig,
        "male",
        {"height": 0.36, "weight": 1.15, "muscle": 0.35},
        {"measure-waist-circ-incr": 0.6, "stomach-pregnant-incr": 0.25},
    )
    # The same woman twice, to show that a pose does not change her measurements.
    samples = {
        "woman_a_pose": (woman, _A_POSE, False),
        "woman_seated": (woman, _SEATED, True),
        "man_t_pose": (man, _T_POSE, True),
    }
    for seed, (name, (adult, bends, random_frame)) in enumerate(samples.items()):
        _write_sample(folder, name, adult, bends, random_frame, np.random.default_rng(seed))


def _write_sample(
    folder: Path, name: str, adult: Adult, bends: _Bends, random_frame: bool, rng: np.random.Generator
) -> None:
    pose = np.zeros((len(SMPL_JOINTS), 3))
    for joint, bend in bends.items():
        pose[SMPL_JOINTS.index(joint.replace("left", "right"))] = np.multiply(bend, [1, -1, -1])
        pose[SMPL_JOINTS.index(joint)] = bend
    scan = scan_of(adult, pose, rng, _POINTS, noise=0.0015, holes=6, random_frame=random_frame)
    with atomic_path(folder / "scans" / f"{name}.ply") as scratch:
        trimesh.PointCloud(scan.points).export(scratch)
    truth = {
        "vertices": scan.vertices.astype(np.float32),
        "joints": scan.joints,
        "t_pose_vertices": adult.vertices.astype(np.float32),
        "to_scan": scan.to_scan,
        "unit": scan.unit,
        "sex": adult.sex,
    }
    write_arrays(folder / "truth" / f"{name}.npz", truth)
