"""The patent's recipe beside the default fit, on one synthetic scan of a body from outside the model.

python benchmarks/patent.py --pytorch3d      # takes minutes; needs `make pytorch3d`
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import typer

from fleshfit.body.loading import load_model
from fleshfit.core.archives import read_arrays
from fleshfit.core.surface import vertex_areas
from fleshfit.fit.patent.recipe import fit_patent
from fleshfit.fit.patent.settings import PatentSettings
from fleshfit.fit.scan_fit import fit_scan
from fleshfit.scan.joints import PATENT_JOINTS, find_joints
from fleshfit.scan.reading import Scan
from fleshfit.synthesis.scans import sensed_points

TRUTH = Path(__file__).resolve().parents[1] / "data" / "truth"


def by_default(points: np.ndarray) -> np.ndarray:
    body = fit_scan(Scan(points)).body
    assert body is not None and body.to_scan is not None
    return body.posed(with_offsets=False).vertices @ body.to_scan[:3, :3].T + body.to_scan[:3, 3]


def by_patent(points: np.ndarray, backend: str = "kdtree", **settings: int) -> np.ndarray:
    """The recipe is given the unit, the up axis and the facing, which the default fit must find."""
    keypoints = find_joints(points, None, PATENT_JOINTS)
    return fit_patent(load_model(), points, keypoints, None, PatentSettings(**settings), backend).body.posed().vertices  # type: ignore[arg-type]


def timed(fit: Callable[[np.ndarray], np.ndarray], points: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The vertices, CPU seconds (with those of a worker process) and seconds on the clock."""
    start = np.array(os.times())
    vertices = fit(points)
    spent = np.array(os.times()) - start
    return vertices, spent[:4].sum(), spent[4]


def main(sample: str = "woman_a_pose", points: int = 200_000, pytorch3d: bool = False, longer: bool = False) -> None:
    model, truth = load_model(), read_arrays(TRUTH / f"{sample}.npz")["vertices"].astype(float)
    cloud = sensed_points(truth, model.faces, np.random.default_rng(0), points)
    fits: dict[str, Callable[[np.ndarray], np.ndarray]] = {"default fit": by_default, "recipe, k-d tree": by_patent}
    if longer:
        fits["recipe, 4 updates an iteration"] = partial(by_patent, updates_per_iteration=4)
    if pytorch3d:
        fits["recipe, PyTorch3D"] = partial(by_patent, backend="pytorch3d")
    by_default(cloud), by_patent(cloud, iterations=2)  # load the libraries
    print(f"{sample}, {len(cloud):,} points. Target: the default 40 times faster than PyTorch3D, with lower error.")
    print(f"{'':32}{'CPU s':>8}{'clock s':>9}{'x default':>11}{'vertex error mm':>17}")
    baseline = 0.0
    for name, fit in fits.items():
        vertices, cpu, clock = timed(fit, cloud)
        baseline = baseline or cpu
        error = 1000 * np.average(np.linalg.norm(vertices - truth, axis=1), weights=vertex_areas(truth, model.faces))
        print(f"{name:32}{cpu:8.2f}{clock:9.2f}{cpu / baseline:11.1f}{error:17.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
