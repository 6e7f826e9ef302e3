"""Time and peak memory of reading a large scan in each format, beside trimesh (meshes) or pandas (tables).

python benchmarks/reading.py --points 5000000 --names cloud.ply --names mesh.ply
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import trimesh
import typer

NAMES = ("cloud.ply", "mesh.ply", "mesh.stl", "mesh.glb", "mesh.obj", "mesh.off", "cloud.pcd", "cloud.csv", "cloud.npy")
# Neither side is charged for its imports, nor ours for loading compiled kernels.
OURS = "from fleshfit.scan.reading import read_scan as read; import sys; read(sys.argv[2])"
# STL is joined into shared vertices by both.
TRIMESH = "import trimesh; read = lambda path: trimesh.load(path, process=path.endswith('stl'))"
PEERS = {"csv": "from pandas import read_csv as read", "npy": "from numpy import load as read", "pcd": None}
MEASURE = """
import re, sys, time
started = time.process_time()
read(sys.argv[1])
print([time.process_time() - started, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3])
"""


def write_scan(path: Path, count: int) -> None:
    """A rippled sheet of about `count` points, with twice as many triangles if it is a mesh."""
    side = round(count**0.5)
    u, v = np.indices((side, side)).reshape(2, -1) / side
    points = np.column_stack([u, v, 0.1 + 0.05 * np.sin(9 * u) * np.cos(7 * v)]).astype(np.float32)
    if path.stem == "mesh":
        corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1, 1)
        faces = (corners + np.array([[0, side, 1], [1, side, side + 1]])).reshape(-1, 3)
        trimesh.Trimesh(points, faces, process=False).export(path)
    elif path.suffix == ".ply":
        trimesh.PointCloud(points).export(path)
    elif path.suffix == ".pcd":
        path.write_bytes(
            f"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS {len(points)}\nDATA binary\n".encode() + points.tobytes()
        )
    elif path.suffix == ".csv":
        np.savetxt(path, points, "%.6f", ",", header="x,y,z", comments="")
    else:
        np.save(path, points)


def measured(setup: str | None, path: Path) -> str:
    """In a process of its own, so that the peak is this reader's. Linux only."""
    if setup is None:
        return ""
    seconds, megabytes = json.loads(
        subprocess.check_output([sys.executable, "-c", setup + MEASURE, path, path.parent / "small" / path.name])
    )
    return f"{seconds:6.2f} s {megabytes:6.0f} MB"


def main(points: int = 1_000_000, names: list[str] | None = None, peers: bool = True) -> None:
    print(f"{points:,} points, CPU time. Target: five million points read and fitted in 10 s and 2,000 MB.")
    print(f"{'file':10}{'size':>9}{'fleshfit':>20}{'peer':>20}")
    for name in names or NAMES:
        with tempfile.TemporaryDirectory() as folder:
            write_scan(path := Path(folder) / name, points)
            (path.parent / "small").mkdir()
            write_scan(path.parent / "small" / name, 400)
            ours = measured(OURS, path)
            theirs = measured(PEERS.get(path.suffix[1:], TRIMESH) if peers else None, path)
            print(f"{name:10}{path.stat().st_size / 1e6:6.0f} MB{ours:>20}{theirs:>20}", flush=True)


if __name__ == "__main__":
    typer.run(main)
