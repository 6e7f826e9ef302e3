"""Joint error with the real network, on scans of random Anny adults in motion-capture poses.

python benchmarks/triangulation.py --bodies 30      # needs Anny and the public motions
"""

import time
from dataclasses import replace

import numpy as np
import typer
from fit_cases import adults, mocap_case
from scipy.spatial.transform import Rotation

from fleshfit.body.keypoints import LIMB_JOINTS
from fleshfit.scan.cameras import ALL_VIEWS
from fleshfit.scan.joints import PATENT_JOINTS, SCOUT_JOINTS, JointSettings, find_joints
from fleshfit.scan.study import limb_joints

SETTINGS = {
    "default": JointSettings(),
    "three scouting views": SCOUT_JOINTS,
    "patent, sides mended": PATENT_JOINTS,
    "patent, sides as detected": replace(PATENT_JOINTS, agree_sides=False),
    "patent, no rejection": replace(PATENT_JOINTS, max_error=np.inf),
    "patent, all twelve views": replace(PATENT_JOINTS, views=ALL_VIEWS),
}


def facing_scans(count: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Points and true limb joints, in metres with Y up and the hips facing +Z, as the patent needs."""
    rng = np.random.default_rng(seed)
    people, scans = adults(rng), []
    for _ in range(count):
        scan = mocap_case(next(people), rng, 30_000).scan
        back, (x, _, z) = np.linalg.inv(scan.to_scan), scan.joints[1] - scan.joints[2]
        turn = Rotation.from_euler("y", np.arctan2(z, x))
        scans.append((turn.apply(scan.points @ back[:3, :3].T + back[:3, 3]), turn.apply(limb_joints(scan.joints))))
    return scans


def main(bodies: int = 30, seed: int = 11) -> None:
    scans = facing_scans(bodies, seed)
    find_joints(scans[0][0])  # load the network
    print(f"{bodies} bodies; the twelve limb joints. No target: these joints only start a fit.")
    print(f"{'':28}{'mean mm':>9}{'worst body':>12}{'found':>8}{'CPU ms':>8}")
    for name, settings in SETTINGS.items():
        started = time.process_time()
        found = [find_joints(points, None, settings).select(LIMB_JOINTS).positions for points, _ in scans]
        milliseconds = 1000 * (time.process_time() - started) / bodies
        errors = 1000 * np.linalg.norm(np.array(found) - [truth for _, truth in scans], axis=2)
        mean, worst, share = np.nanmean(errors), np.nanmean(errors, axis=1).max(), np.isfinite(errors).mean()
        print(f"{name:28}{mean:9.1f}{worst:12.1f}{share:8.1%}{milliseconds:8.0f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
