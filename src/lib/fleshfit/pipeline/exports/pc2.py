"""A PC2 point cache, and the mesh in the T-pose that it moves."""

import struct
from pathlib import Path

import numpy as np

from fleshfit.body.model import ShapedBody
from fleshfit.flesh.frames import Frame
from fleshfit.pipeline.exports.formats import floor_lift
from fleshfit.pipeline.exports.meshes import write_obj

# Signature, version, points, first frame, frames between samples, samples.
_HEADER = struct.Struct("<12siiffi")


class Pc2Writer:
    def __init__(self, folder: Path, body: ShapedBody, frame_rate: float) -> None:
        self._path, self._body, self._lift, self._count = folder / "animation.pc2", body, floor_lift(body), 0
        self._path.write_bytes(bytes(_HEADER.size))

    def add(self, frame: Frame) -> None:
        with self._path.open("ab") as file:
            file.write((frame.skin + self._lift).astype("<f4").tobytes())
        self._count += 1

    def finish(self, variance_mm: np.ndarray) -> None:
        with self._path.open("r+b") as file:
            file.write(_HEADER.pack(b"POINTCACHE2", 1, len(self._body.vertices), 0, 1, self._count))
        write_obj(self._path.with_name("rest.obj"), self._body.vertices + self._lift, self._body.model.faces)
