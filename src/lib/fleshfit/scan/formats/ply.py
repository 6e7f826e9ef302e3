"""PLY, as text or binary of either byte order, with any further properties and elements."""

import collections
import mmap
import struct
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np

from fleshfit.scan.formats import common
from fleshfit.scan.formats.common import Scan
from fleshfit.scan.formats.text import TextReader

_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint", "float", "double"), "bBhHiIfd", strict=True)),
    **dict(zip(("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"), "bBhHiIfd", strict=True)),
}
_CORNER_LISTS = ("vertex_indices", "vertex_index")


@dataclass
class _Element:
    name: str
    count: int
    # Each property's type, after that of its length if it is a list: "f", or "Bi".
    types: dict[str, str] = field(default_factory=dict)

    @property
    def wanted(self) -> list[str]:
        """The properties to read: position and normal, or the list of corners."""
        if self.name == "face":
            lists = [name for name in _CORNER_LISTS if len(self.types.get(name, "")) == 2]
            if not lists:
                raise ValueError("the faces have no list of vertex_indices")
            return lists[:1]
        scalars = {name for name, kind in self.types.items() if len(kind) == 1}
        if not scalars >= {"x", "y", "z"}:
            raise ValueError("the vertices have no x, y and z")
        return ["x", "y", "z", *(["nx", "ny", "nz"] if scalars >= {"nx", "ny", "nz"} else [])]


def read_ply(file: BinaryIO) -> Scan:
    order, elements = _header(file)
    text = TextReader(file)
    found = {}
    while any(element.name in ("vertex", "face") for element in elements):
        element = elements.pop(0)
        if order:
            found[element.name] = _binary_element(file, element, order)
        elif element.name == "vertex":
            found["vertex"] = text.points(element.count, [*map(list(element.types).index, element.wanted)])
        elif element.name == "face":
            found["face"] = text.triangles(element.count, list(element.types).index(element.wanted[0]))
        else:
            collections.deque(text.take(element.count, element.name), maxlen=0)
    rows = found.get("vertex", np.empty((0, 3)))
    return Scan(rows[:, :3], found.get("face"), rows[:, 3:] if rows.shape[1] == 6 else None)


def _header(file: BinaryIO) -> tuple[str, list[_Element]]:
    lines = common.header_lines(file)
    if next(lines) != ["ply"]:
        raise ValueError("not a PLY file: it does not begin with 'ply'")
    order, elements = "", []
    for words in lines:
        match words:
            case ["end_header"]:
                break
            case ["format", kind, _] if kind in _BYTE_ORDERS:
                order = _BYTE_ORDERS[kind]
            case ["element", name, count]:
                elements.append(
                    _Element(name, common.checked_count(count, "triangles" if name == "face" else "points"))
                )
            case ["property", kind, name] if elements and kind in _TYPES:
                elements[-1].types[name] = _TYPES[kind]
            case ["property", "list", size, kind, name] if (
                elements and _TYPES.get(size, "f") not in "fd" and kind in _TYPES
            ):
                elements[-1].types[name] = _TYPES[size] + _TYPES[kind]
            case ["format" | "element" | "property", *_]:
                raise ValueError(f"cut off or damaged: the header has the line {' '.join(words)[:60]!r}")
    return order, [element for element in elements if element.count and element.types]


def _binary_element(file: BinaryIO, element: _Element, order: str) -> np.ndarray:
    """Vertex rows or triangles; other elements are passed over."""
    blocks = _binary_blocks(file, element, order)
    if element.name == "vertex":
        return common.stacked((common.columns(rows, element.wanted) for rows in blocks), "points")
    if element.name == "face":
        return common.stacked((common.fan(rows[element.wanted[0]]) for rows in blocks), "triangles")
    return np.empty(0)


def _binary_blocks(file: BinaryIO, element: _Element, order: str) -> list[np.ndarray]:
    """The records, grouped by the lengths of their lists. Nearly always there is one group, read in one piece."""
    what = {"vertex": "points", "face": "faces"}.get(element.name, element.name)
    start = file.tell()
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        lengths, end = _walk(data, start, element, order)
        if not lengths or (end - start) * element.count <= common.bytes_left(file):
            rows = common.binary_rows(file, _record(element, order, lengths), element.count, what)
            lists = [name for name, kind in element.types.items() if len(kind) == 2]
            if all((rows[f"{name} length"] == length).all() for name, length in zip(lists, lengths, strict=True)):
                return [rows]
        groups: dict[tuple[int, ...], bytearray] = collections.defaultdict(bytearray)
        for _ in range(element.count):
            lengths, end = _walk(data, start, element, order)
            groups[lengths] += data[start:end]
            start = end
    file.seek(start)
    return [np.frombuffer(records, _record(element, order, lengths)) for lengths, records in groups.items()]


def _walk(data: mmap.mmap, position: int, element: _Element, order: str) -> tuple[tuple[int, ...], int]:
    """The lengths of the lists in the record at `position`, and where it ends."""
    lengths = []
    for kind in element.types.values():
        start, position = position, position + struct.calcsize(order + kind[0])
        if len(kind) == 2 and position <= len(data):
            lengths.append(struct.unpack_from(order + kind[0], data, start)[0])
            if not 0 <= lengths[-1] <= common.MAX_CORNERS:
                raise ValueError(f"damaged: a {element.name} has a list of {lengths[-1]:,} values")
            position += lengths[-1] * struct.calcsize(order + kind[1])
    if position > len(data):
        raise ValueError(f"cut off inside its {element.count:,} {element.name} records")
    return tuple(lengths), position


def _record(element: _Element, order: str, lengths: tuple[int, ...]) -> np.dtype:
    remaining = iter(lengths)
    fields: list[tuple] = []
    for name, kind in element.types.items():
        if len(kind) == 2:
            fields += [(f"{name} length", order + kind[0]), (name, order + kind[1], (next(remaining),))]
        else:
            fields.append((name, order + kind))
    return np.dtype(fields)
