"""The paper's mesher. TetGen (AGPL) is imported only here, in a process of its own: crossing faces can crash it."""

import subprocess
import sys
import tempfile
from pathlib import Path

import igl
import numpy as np

from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.layer.mesh import tet_volumes

_MIN_DIHEDRAL_DEGREES = 10.0
_TIME_LIMIT_SECONDS = 300


def tetgen_fill(nodes: np.ndarray, tets: np.ndarray, free_count: int) -> tuple[np.ndarray, np.ndarray, int, np.ndarray]:
    """New nodes, tetrahedra and free count inside the boundary of `tets`, and the new number of each boundary node."""
    boundary, faces = np.unique(igl.boundary_facets(tets)[0], return_inverse=True)
    filled, new_tets = _run_tetgen(nodes[boundary], faces.reshape(-1, 3))
    fixed = np.zeros(len(filled), bool)
    fixed[: len(boundary)] = boundary >= free_count
    new_tets = new_tets[~fixed[new_tets].all(axis=1)]
    used = np.unique(new_tets)
    order = used[np.argsort(fixed[used], kind="stable")]
    renumbered, numbers = np.full(len(filled), -1), np.full(len(nodes), -1)
    renumbered[order] = np.arange(len(order))
    numbers[boundary] = renumbered[: len(boundary)]
    return filled[order], renumbered[new_tets], int((~fixed[used]).sum()), numbers


def _run_tetgen(points: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    refusal = FleshfitError("TetGen cannot mesh this body, perhaps as its surfaces cross; the mesher 'columns' can")
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "surface.npz"), points=points, faces=faces.astype(np.int32))
        try:
            command = [sys.executable, "-m", __name__]
            subprocess.run(command, cwd=folder, capture_output=True, timeout=_TIME_LIMIT_SECONDS, check=True)
        except subprocess.TimeoutExpired as error:
            raise FleshfitError(f"TetGen took over {_TIME_LIMIT_SECONDS} s; try the mesher 'columns'") from error
        except subprocess.CalledProcessError as error:
            raise refusal from error
        with np.load(Path(folder, "filled.npz")) as filled:
            nodes, tets = filled["nodes"], filled["tets"].astype(np.int64)
    if not np.array_equal(nodes[: len(points)], points) or tet_volumes(nodes, tets).min() <= 0:
        raise refusal
    return nodes, tets


if __name__ == "__main__":
    import tetgen

    surface = np.load("surface.npz")
    mesher = tetgen.TetGen(surface["points"], surface["faces"])
    result = mesher.tetrahedralize(nobisect=True, nomergefacet=True, mindihedral=_MIN_DIHEDRAL_DEGREES)
    np.savez("filled.npz", nodes=result[0], tets=result[1])
