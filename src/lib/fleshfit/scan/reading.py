"""Reading a scan file, whatever its format, into checked arrays."""

import pkgutil

import numpy as np

from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike, checked_file
from fleshfit.scan.formats.common import Scan, checked_count

__all__ = ["SCAN_SUFFIXES", "Scan", "read_scan"]

MAX_SCAN_BYTES = 2_000_000_000
MIN_POINTS = 100
MAX_COORDINATE = 1e12
# By name, so that only the reader in use is imported.
_READERS = {
    **{f".{kind}": f"{kind}:read_{kind}" for kind in ("ply", "obj", "stl", "glb", "off", "pcd")},
    **dict.fromkeys((".xyz", ".csv", ".tsv", ".txt", ".pts", ".asc"), "table:read_text_table"),
    ".npy": "table:read_npy",
}
SCAN_SUFFIXES = tuple(_READERS)


def read_scan(path: PathLike) -> Scan:
    """The points of a scan, with its triangles and normals if it has any, in the file's own unit and axes."""
    path = checked_file(path, MAX_SCAN_BYTES)
    if path.suffix.lower() not in _READERS:
        raise FileError(path, f"not a known scan format; the choices are {', '.join(SCAN_SUFFIXES)}")
    read = pkgutil.resolve_name(f"fleshfit.scan.formats.{_READERS[path.suffix.lower()]}")
    try:
        with path.open("rb") as file, np.errstate(all="ignore"):
            return _cleaned(read(file))
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror or error}") from error
    except ValueError as error:
        raise FileError(path, str(error)) from error


def _cleaned(scan: Scan) -> Scan:
    """Without the points that scanners write for "nothing seen": NaN, and in a bare cloud a repeated origin."""
    points, normals = np.ascontiguousarray(scan.points, float), scan.normals
    checked_count(len(points), "points")
    faces = scan.faces if scan.faces is not None and len(scan.faces) else None
    if faces is not None:
        if not (faces.min() >= 0 and faces.max() < len(points)):
            raise ValueError(f"cut off or damaged: a face names a point outside the {len(points):,} in the file")
        faces = np.ascontiguousarray(faces, np.int32)
    size = np.einsum("ij,ij->i", points, points)
    keep = size < MAX_COORDINATE**2
    if faces is None and np.count_nonzero(size == 0) > 1:
        keep &= size > 0
    if not keep.all():
        points, normals = points[keep], None if normals is None else normals[keep]
        if faces is not None:
            faces = (np.cumsum(keep, dtype=np.int32) - 1)[faces[keep[faces].all(axis=1)]]
    if len(points) < MIN_POINTS:
        raise ValueError(f"has {len(points)} usable points; a body scan needs at least {MIN_POINTS}")
    return Scan(points, faces if faces is not None and len(faces) else None, _unit_normals(normals))


def _unit_normals(normals: np.ndarray | None) -> np.ndarray | None:
    """Unit vectors, zero where the file has none; None if that is most of them."""
    if normals is None:
        return None
    normals = np.array(normals, float)
    lengths = np.sqrt(np.einsum("ij,ij->i", normals, normals))
    usable = (lengths > 1e-12) & np.isfinite(lengths)
    if usable.mean() < 0.5:
        return None
    normals /= lengths[:, None]
    normals[~usable] = 0
    return normals
