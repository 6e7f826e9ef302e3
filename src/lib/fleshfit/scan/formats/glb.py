"""Binary glTF: every mesh of the scene, moved by its nodes. Textures are never decoded, other files never opened."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.scan.formats import common
from fleshfit.scan.formats.common import Scan

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MAX_JSON_BYTES = 50_000_000
_MAX_PARTS = 100_000


def read_glb(file: BinaryIO) -> Scan:
    if file.read(12)[:4] != b"glTF":
        raise ValueError("not a GLB file: it does not begin with 'glTF'")
    description = _chunk(file)
    if len(description) > _MAX_JSON_BYTES:
        raise ValueError(f"its scene description is over the limit of {_MAX_JSON_BYTES / 1e6:.0f} MB")
    try:
        return _flattened(json.loads(description.tobytes()), _chunk(file))
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError, json.JSONDecodeError) as error:
        raise ValueError(f"damaged: its scene description is not valid glTF ({error!r:.80})") from error


def _chunk(file: BinaryIO) -> np.ndarray:
    size = int(common.binary_rows(file, np.dtype("<u4"), 2, "chunk fields")[0])
    return common.binary_rows(file, np.dtype("u1"), size, "bytes")


def _flattened(gltf: dict[str, Any], data: np.ndarray) -> Scan:
    if compressions := _COMPRESSIONS.intersection(gltf.get("extensionsRequired", ())):
        raise ValueError(f"is compressed ({min(compressions)}): export it again without mesh compression")
    # Count before copying: nodes can use one mesh many times over.
    parts = []
    point_count = triangle_count = 0
    for primitive, matrix in _primitives(gltf):
        size = gltf["accessors"][primitive["attributes"]["POSITION"]]["count"]
        corners = gltf["accessors"][primitive["indices"]]["count"] if "indices" in primitive else size
        parts.append((primitive, matrix, point_count))
        point_count = common.checked_count(point_count + size, "points")
        triangle_count = common.checked_count(triangle_count + corners // 3, "triangles")
        if len(parts) > _MAX_PARTS:
            raise ValueError(f"has more than {_MAX_PARTS:,} parts")
    points, faces = [], []
    for primitive, matrix, first in parts:
        local = _accessor(gltf, data, primitive["attributes"]["POSITION"], 3)
        points.append(local @ matrix[:3, :3].T + matrix[:3, 3])
        corners = (
            _accessor(gltf, data, primitive["indices"], 1)[:, 0] if "indices" in primitive else np.arange(len(local))
        )
        if corners.max() >= len(local):
            raise ValueError("damaged: a face names a point that its mesh does not have")
        triangles = _triangles(corners.astype(np.int32), primitive.get("mode", _TRIANGLES)) + first
        faces.append(triangles[:, ::-1] if np.linalg.det(matrix) < 0 else triangles)
    return Scan(common.stacked(points, "points"), common.stacked(faces, "triangles"))


def _primitives(gltf: dict[str, Any]) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """Each piece of a mesh, with its matrix to the scene's frame."""
    waiting = [(index, np.eye(4)) for index in reversed(gltf["scenes"][gltf.get("scene", 0)]["nodes"])]
    seen = set()
    while waiting:
        index, matrix = waiting.pop()
        if index in seen:
            raise ValueError("damaged: its nodes do not form a tree")
        seen.add(index)
        node = gltf["nodes"][index]
        matrix = matrix @ _node_matrix(node)
        waiting += [(child, matrix) for child in reversed(node.get("children", ()))]
        if "mesh" in node:
            yield from ((primitive, matrix) for primitive in gltf["meshes"][node["mesh"]]["primitives"])


def _node_matrix(node: dict[str, Any]) -> np.ndarray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _accessor(gltf: dict[str, Any], data: np.ndarray, index: int, width: int) -> np.ndarray:
    accessor = gltf["accessors"][index]
    view = gltf["bufferViews"][accessor["bufferView"]]
    if "sparse" in accessor or "uri" in gltf["buffers"][view["buffer"]]:
        raise ValueError("keeps its mesh in sparse accessors or in another file: export it again as one plain GLB")
    kind = np.dtype(_COMPONENTS[accessor["componentType"]])
    start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
    count, stride = accessor["count"], view.get("byteStride") or width * kind.itemsize
    if min(start, stride, count - 1) < 0 or start + (count - 1) * stride + width * kind.itemsize > len(data):
        raise ValueError("cut off or damaged: a mesh lies outside the file's data")
    values = np.ndarray((count, width), kind, data.data, start, (stride, kind.itemsize))
    return np.maximum(values / np.iinfo(kind).max, -1) if accessor.get("normalized") else values


def _triangles(corners: np.ndarray, mode: int) -> np.ndarray:
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    if mode == _STRIP:
        triangles = np.stack([corners[:-2], corners[1:-1], corners[2:]], axis=1)
        triangles[1::2] = triangles[1::2, ::-1]
        return triangles
    return common.fan(corners[None]) if mode == _FAN else np.empty((0, 3), np.int32)
