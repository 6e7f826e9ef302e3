"""The sample scans in `data/`, each with the truth it was made from."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import trimesh
from scipy.optimize import approx_fprime, least_squares

from fleshfit.body.open_model import open_model
from fleshfit.body.skeleton import SMPL_JOINTS
from fleshfit.core.archives import write_arrays
from fleshfit.core.files import atomic_path
from fleshfit.measure.tape import Tape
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
# The six targets of the patent's Table 4, in metres.
_TABLE_4 = {
    "height": 1.676,
    "arm_span": 1.66,
    "crotch_height": 0.755,
    "chest": 0.905,
    "waist": 0.85,
    "hip_at_crotch": 0.92,
}
_PHENOTYPES = {"height": 0.3, "weight": 0.6, "muscle": 0.4}
_CHANGES = (
    "measure-upperarm-length-incr",
    "measure-lowerarm-length-incr",
    "measure-upperleg-height-incr",
    "measure-lowerleg-height-incr",
    "measure-bust-circ-incr",
    "measure-waist-circ-incr",
    "measure-hips-circ-incr",
    "measure-thigh-circ-incr",
    "torso-scale-horiz-incr",
    "hip-scale-horiz-incr",
)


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
        "table4_man": (_man_measuring(rig, _TABLE_4), _A_POSE, False),
    }
    for seed, (name, (adult, bends, random_frame)) in enumerate(samples.items()):
        _write_sample(folder, name, adult, bends, random_frame, np.random.default_rng(seed))


def _man_measuring(rig: AnnyRig, targets: Mapping[str, float]) -> Adult:
    """A body from Anny's own sliders, not from the open model, that has these measurements."""
    tape = Tape(open_model()).only(list(targets))
    start = np.array([*_PHENOTYPES.values(), *np.zeros(len(_CHANGES))])

    def man(sliders: np.ndarray) -> Adult:
        phenotypes, changes = np.split(sliders, [len(_PHENOTYPES)])
        return chosen_adult(
            rig, "male", dict(zip(_PHENOTYPES, phenotypes, strict=True)), dict(zip(_CHANGES, changes, strict=True))
        )

    def misses(sliders: np.ndarray) -> np.ndarray:
        return np.append(tape.values(man(sliders).vertices) - list(targets.values()), 0.002 * (sliders - start))

    # Anny computes in single precision here, so the differences must be wide.
    return man(least_squares(misses, start, lambda sliders: approx_fprime(sliders, misses, 1e-2), max_nfev=25).x)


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
