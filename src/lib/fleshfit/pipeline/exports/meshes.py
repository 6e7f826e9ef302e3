"""Plain meshes that keep the body model's vertex order."""

from pathlib import Path

import numpy as np

from fleshfit.core.files import atomic_path, write_text


def write_obj(path: Path, vertices: np.ndarray, faces: np.ndarray) -> None:
    points = "v %.6f %.6f %.6f\n" * len(vertices) % tuple(vertices.ravel().tolist())
    triangles = "f %d %d %d\n" * len(faces) % tuple((faces + 1).ravel().tolist())
    write_text(path, f"# metres, Y up\no body\n{points}s 1\n{triangles}")


def write_ply(path: Path, vertices: np.ndarray, faces: np.ndarray) -> None:
    """In double precision: a fit in its scan's own frame may lie far from the origin."""
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        "property double x\nproperty double y\nproperty double z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    triangles = np.empty(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    triangles["count"], triangles["corners"] = 3, faces
    with atomic_path(path) as scratch:
        scratch.write_bytes(header.encode() + vertices.astype("<f8").tobytes() + triangles.tobytes())
