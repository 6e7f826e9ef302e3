"""The Point Cloud Library's PCD: text, binary, or LZF-compressed."""

import itertools
from typing import BinaryIO

import numba
import numpy as np

from fleshfit.scan.formats import common
from fleshfit.scan.formats.common import Scan
from fleshfit.scan.formats.text import TextReader

_POSITION = ["x", "y", "z"]
_NORMAL = ["normal_x", "normal_y", "normal_z"]
_MAX_POINT_BYTES = 4096
_MAX_UNPACKED_BYTES = 1_000_000_000


def read_pcd(file: BinaryIO) -> Scan:
    header = {}
    for key, *values in common.header_lines(file):
        header[key.upper()] = values
        if key.upper() == "DATA":
            break
    if missing := [key for key in ("FIELDS", "SIZE", "TYPE", "POINTS", "DATA") if not header.get(key)]:
        raise ValueError(f"not a PCD file: its header lacks {', '.join(missing)}")
    names, count = header["FIELDS"], common.checked_count(header["POINTS"][0], "points")
    if not set(names) >= set(_POSITION):
        raise ValueError("the points have no x, y and z")
    wanted = [names.index(name) for name in _POSITION + (_NORMAL if set(names) >= set(_NORMAL) else [])]
    row = _record(header)
    fields = [f"f{index}" for index in wanted]
    match header["DATA"][0]:
        case "ascii":
            starts = [0, *itertools.accumulate(row[index].shape[0] for index in range(len(names)))]
            rows = TextReader(file).points(count, [starts[index] for index in wanted])
        case "binary":
            records = common.binary_rows(file, row, count, "points")
            rows = np.stack([records[name][:, 0] for name in fields], axis=1, dtype=float)
        case "binary_compressed":
            # Unpacked, each field's values lie together.
            data = _unpacked(file, count * row.itemsize)
            assert row.fields is not None
            parts = [np.frombuffer(data, row[name], count, count * row.fields[name][1])[:, 0] for name in fields]
            rows = np.stack(parts, axis=1, dtype=float)
        case other:
            raise ValueError(f"unknown kind of DATA {other[:40]!r}")
    return Scan(rows[:, :3], None, rows[:, 3:] if rows.shape[1] == 6 else None)


def _record(header: dict[str, list[str]]) -> np.dtype:
    repeats = header.get("COUNT") or ["1"] * len(header["FIELDS"])
    try:
        fields = list(zip(header["FIELDS"], header["TYPE"], header["SIZE"], map(int, repeats), strict=True))
        if all(
            kind in ("F", "I", "U") and size in ("1", "2", "4", "8") and repeat > 0 for _, kind, size, repeat in fields
        ):
            row = np.dtype([("", f"<{kind.lower()}{size}", (repeat,)) for _, kind, size, repeat in fields])
            if row.itemsize <= _MAX_POINT_BYTES:
                return row
    except ValueError, TypeError:
        pass
    raise ValueError("damaged: FIELDS, SIZE, TYPE and COUNT in the header do not describe a point")


def _unpacked(file: BinaryIO, size: int) -> np.ndarray:
    packed_size, unpacked_size = common.binary_rows(file, np.dtype("<u4"), 2, "sizes").tolist()
    packed = common.binary_rows(file, np.dtype("u1"), packed_size, "compressed bytes")
    if size > _MAX_UNPACKED_BYTES:
        raise ValueError(f"unpacks to {size / 1e6:,.0f} MB; the limit is {_MAX_UNPACKED_BYTES / 1e6:,.0f} MB")
    data = np.empty(size, np.uint8)
    if unpacked_size != size or _unpack_lzf(packed, data) != size:
        raise ValueError("damaged: the compressed points do not unpack to the size in the header")
    return data


@numba.njit(cache=True)
def _unpack_lzf(packed: np.ndarray, data: np.ndarray) -> int:
    """Fill `data`; the number of bytes written, or -1 if the stream points outside either array."""
    read = written = 0
    while read < len(packed):
        control = _byte(packed, read)
        read += 1
        if control < 32:
            source, start, length = packed, read, control + 1
            read += length
        else:
            extended = control >> 5 == 7
            if read + extended >= len(packed):
                return -1
            length = (control >> 5) + 2 + (_byte(packed, read) if extended else 0)
            read += 1 + extended
            source, start = data, written - ((control & 31) << 8) - _byte(packed, read - 1) - 1
        if start < 0 or read > len(packed) or written + length > len(data):
            return -1
        for step in range(length):  # byte by byte: a copy may overlap its own output
            data[written + step] = source[start + step]
        written += length
    return written


@numba.njit(cache=True, inline="always")
def _byte(packed: np.ndarray, index: int) -> int:
    return int(np.int64(packed[index]))  # Numba's int() alone would leave it unsigned
