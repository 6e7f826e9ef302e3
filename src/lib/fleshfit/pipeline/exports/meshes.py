"""Plain meshes that keep the body model's vertex order."""

from pathlib import Path

import numpy as np

from fleshfit.core.files import atomic_path, write_text


def write_obj(path: Path, vertices: np.ndarray, faces: np.ndarray) -> None:
    points = "v %.6f %.6f %.6f\n" * len(vertices) % tuple(vertices.ravel().tolist())
    triangles = "f %d %d %d\n" * len(faces) % tuple((faces + 1).ravel().tolist())
    write_text(path, f"# metres, Y up\no body\n{points}s 1\n{triangles}")


def write_ply(path: Path, vertices: np.ndarray, faces: np.ndarray) -> None:
    import trimesh

    with atomic_path(path) as scratch:
        trimesh.Trimesh(vertices, faces, process=False).export(scratch)
