"""The whole flesh layer for ParaView: a VTU file a frame, and the PVD file that gives their times.

The arrays go out as raw bytes. The text encodings that mesh libraries write would take longer than the simulation.
"""

import struct
from pathlib import Path

import numpy as np

from fleshfit.body.model import ShapedBody
from fleshfit.flesh.frames import Frame
from fleshfit.pipeline.exports.formats import floor_lift

SERIES_FOLDER = "animation_vtu"
VTK_TETRA = 10
_TYPES = {"<f4": "Float32", "<i4": "Int32", "u1": "UInt8"}


class VtuWriter:
    def __init__(self, folder: Path, body: ShapedBody, frame_rate: float) -> None:
        self._folder, self._lift = folder, floor_lift(body)
        self._entries: list[str] = []
        (folder / SERIES_FOLDER).mkdir()

    def add(self, frame: Frame) -> None:
        name = f"{SERIES_FOLDER}/frame_{len(self._entries):06}.vtu"
        self._entries.append(f'<DataSet timestep="{frame.time:.9g}" file="{name}"/>\n')
        tets = frame.layer.tets
        stress = frame.stress[:, [0, 1, 2, 0, 1, 0], [0, 1, 2, 1, 2, 2]]  # ParaView's order for symmetric tensors
        squares = ((stress[:, :3] - stress[:, [1, 2, 0]]) ** 2).sum(axis=1) / 2 + 3 * (stress[:, 3:] ** 2).sum(axis=1)
        sections = {
            "PointData": [("displacement", frame.node_displacement, "<f4")],
            "CellData": [("stress", stress, "<f4"), ("von_mises", np.sqrt(squares), "<f4")],
            "Points": [("points", frame.nodes + self._lift, "<f4")],
            "Cells": [
                ("connectivity", tets.ravel(), "<i4"),
                ("offsets", np.arange(4, tets.size + 1, 4), "<i4"),
                ("types", np.full(len(tets), VTK_TETRA), "u1"),
            ],
        }
        _write_grid(self._folder / name, len(frame.nodes), len(tets), sections)

    def finish(self, variance_mm: np.ndarray) -> None:
        text = f'<VTKFile type="Collection" version="0.1">\n<Collection>\n{"".join(self._entries)}</Collection>\n'
        (self._folder / "animation.pvd").write_text(f"{text}</VTKFile>\n")


def _write_grid(path: Path, points: int, cells: int, sections: dict[str, list[tuple[str, np.ndarray, str]]]) -> None:
    lines = ['<VTKFile type="UnstructuredGrid" version="0.1" byte_order="LittleEndian" header_type="UInt32">']
    lines += [f'<UnstructuredGrid><Piece NumberOfPoints="{points}" NumberOfCells="{cells}">']
    data = bytearray()
    for section, arrays in sections.items():
        lines.append(f"<{section}>")
        for name, values, dtype in arrays:
            shape = f' NumberOfComponents="{values.shape[1]}"' if values.ndim > 1 else ""
            lines.append(
                f'<DataArray type="{_TYPES[dtype]}" Name="{name}"{shape} format="appended" offset="{len(data)}"/>'
            )
            block = values.astype(dtype).tobytes()
            data += struct.pack("<I", len(block)) + block
        lines.append(f"</{section}>")
    lines += ["</Piece></UnstructuredGrid>", '<AppendedData encoding="raw">', "_"]
    path.write_bytes("\n".join(lines).encode() + data + b"\n</AppendedData>\n</VTKFile>\n")
