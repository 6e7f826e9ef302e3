"""A glTF 2.0 document and its binary container, GLB."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from fleshfit.core.files import atomic_path

VERTEX_DATA, INDEX_DATA = 34962, 34963
_COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_ELEMENT_TYPES = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}


class Gltf:
    def __init__(self) -> None:
        self.document: dict[str, Any] = {"asset": {"version": "2.0", "generator": "fleshfit"}}
        self._arrays: list[np.ndarray] = []
        self._size = 0

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        """Append to one of the document's lists, and give the index by which others refer to the entry."""
        self.document.setdefault(kind, []).append(entry)
        return len(self.document[kind]) - 1

    def accessor(self, values: np.ndarray, dtype: str = "float32", target: int | None = None) -> int:
        """Store an array whose elements are a whole number of four-byte words."""
        values = np.ascontiguousarray(values, np.dtype(dtype).newbyteorder("<"))
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": values.nbytes}
        self._arrays.append(values)
        self._size += values.nbytes
        columns = values.reshape(len(values), -1)
        accessor = {
            "bufferView": self.add("bufferViews", view | ({"target": target} if target else {})),
            "componentType": _COMPONENT_TYPES[dtype],
            "type": _ELEMENT_TYPES[values.shape[1:]],
            "count": len(values),
            "min": columns.min(axis=0).tolist(),
            "max": columns.max(axis=0).tolist(),
        }
        return self.add("accessors", accessor)

    def write(self, path: Path) -> None:
        text = json.dumps(self.document | {"buffers": [{"byteLength": self._size}]}, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + self._size, len(text), b"JSON") + text)
            file.write(struct.pack("<I4s", self._size, b"BIN\0"))
            file.writelines(array.data for array in self._arrays)
