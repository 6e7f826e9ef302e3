"""Time and memory of the default fit. `patent.py` sets it beside the patent's recipe."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh
import typer
from fit_cases import trunk_and_limbs

from fleshfit.body.loading import load_model
from fleshfit.core.archives import read_arrays
from fleshfit.fit.result import ScanFit
from fleshfit.fit.scan_fit import fit_scan
from fleshfit.synthesis.scans import sensed_points

TRUTH = Path(__file__).resolve().parents[1] / "data" / "truth"
POINTS = 200_000


def write_scan(path: Path, vertices: np.ndarray, count: int) -> None:
    """Binary PLY in mm with Z up. Large scans repeat the same surface points with fresh noise."""
    rng = np.random.default_rng(0)
    points = np.resize(sensed_points(vertices, load_model().faces, rng, POINTS, noise=0), (count, 3)).astype(np.float32)
    points += 0.002 * rng.standard_normal(points.shape, np.float32)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz") + "end_header\n"
    path.write_bytes(header.encode() + (1000 * points[:, [2, 0, 1]]).astype("<f4").tobytes())


def command_seconds(scan: Path) -> float:
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "fleshfit", "fit", scan, "--out", scan.parent], check=True, capture_output=True
    )
    return time.perf_counter() - began


def errors(fit: ScanFit, vertices: np.ndarray) -> str:
    fitted = trimesh.transform_points(fit.body.posed(with_offsets=False).vertices, fit.body.to_scan)
    gaps = np.linalg.norm(fitted - 1000 * vertices[:, [2, 0, 1]], axis=1)[trunk_and_limbs(fit.body.model)]
    return f"vertex error {gaps.mean():.1f} mm, median distance {1000 * np.median(fit.distances):.2f} mm"


def main(large: int = 5_000_000) -> None:
    """--large 0 skips the large scan."""
    vertices = read_arrays(TRUTH / "woman_a_pose.npz")["vertices"].astype(float)
    with tempfile.TemporaryDirectory() as folder:
        scan = Path(folder) / "scan.ply"
        write_scan(scan, vertices, POINTS)
        fit, times = fit_scan(scan), []
        for _ in range(3):
            began = time.perf_counter()
            fit_scan(scan)
            times.append(time.perf_counter() - began)
        print(f"{POINTS:,} points, file to result: {np.median(times):.2f} s (target 2); {errors(fit, vertices)}")
        print(f"  the whole command: {np.median([command_seconds(scan) for _ in range(3)]):.1f} s (target 6)")
        if large:
            write_scan(scan, vertices, large)
            seconds, peak = command_seconds(scan), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
            gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
            print(f"{large:,} points, the whole command: {seconds:.1f} s (target 10), {gigabytes:.2f} GB (target 2)")


if __name__ == "__main__":
    typer.run(main)
