from functools import cache
from pathlib import Path

import numpy as np

from fleshfit.core.archives import read_arrays
from fleshfit.scan.reading import read_scan

DATA = Path(__file__).resolve().parents[1] / "data"


@cache
def upright_sample(name):
    """A sample scan's points in the frame of its truth (metres, Y up, facing +Z), and that truth."""
    truth = read_arrays(DATA / "truth" / f"{name}.npz")
    back = np.linalg.inv(truth["to_scan"])
    return read_scan(DATA / "scans" / f"{name}.ply").points @ back[:3, :3].T + back[:3, 3], truth
