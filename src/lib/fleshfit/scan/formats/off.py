"""OFF, with its variants that add colours or normals (COFF, NOFF, CNOFF)."""

import re
from typing import BinaryIO

from fleshfit.scan.formats import common
from fleshfit.scan.formats.common import Scan
from fleshfit.scan.formats.text import TextReader


def read_off(file: BinaryIO) -> Scan:
    lines = common.header_lines(file)
    if not (start := re.match(r"(?:ST)?C?(N?)C?OFF(.*)", " ".join(next(lines)))):
        raise ValueError("not an OFF file: it does not begin with 'OFF'")
    counts = start[2].split() or next(lines)
    if len(counts) < 2:
        raise ValueError("cut off or damaged: the numbers of points and faces are missing")
    point_count, face_count = common.checked_count(counts[0], "points"), common.checked_count(counts[1], "triangles")
    text = TextReader(file)
    rows = text.points(point_count, range(6 if start[1] else 3))
    return Scan(rows[:, :3], text.triangles(face_count), rows[:, 3:] if start[1] else None)
