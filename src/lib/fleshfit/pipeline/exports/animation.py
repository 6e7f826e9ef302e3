"""Exports of a simulation, written while it runs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from fleshfit.body.model import ShapedBody
from fleshfit.core.errors import WriteError
from fleshfit.core.files import PathLike, scratch_folder
from fleshfit.flesh.frames import Frame
from fleshfit.flesh.variance import MotionVariance
from fleshfit.pipeline.exports.colours import colours_of
from fleshfit.pipeline.exports.formats import ANIMATION_FORMATS, chosen
from fleshfit.pipeline.exports.gif import GifWriter
from fleshfit.pipeline.exports.glb import SkinnedGlb
from fleshfit.pipeline.exports.pc2 import Pc2Writer
from fleshfit.pipeline.exports.vtu import SERIES_FOLDER, VtuWriter


class Writer(Protocol):
    def __init__(self, folder: Path, body: ShapedBody, frame_rate: float) -> None: ...

    def add(self, frame: Frame) -> None: ...

    def finish(self, variance_mm: np.ndarray) -> None: ...


class GlbWriter:
    def __init__(self, folder: Path, body: ShapedBody, frame_rate: float) -> None:
        self._path, self._glb = folder / "animation.glb", SkinnedGlb(body, frame_rate)

    def add(self, frame: Frame) -> None:
        self._glb.add(frame.skeleton, frame.skin)

    def finish(self, variance_mm: np.ndarray) -> None:
        self._glb.write(self._path, colours_of(variance_mm))


WRITERS: dict[str, type[Writer]] = {"pc2": Pc2Writer, "glb": GlbWriter, "vtu": VtuWriter, "gif": GifWriter}


class AnimationExport:
    def __init__(self, writers: list[Writer], vertex_count: int) -> None:
        self.paths: list[Path] = []  # what was written, once the block has ended
        self._writers, self._variance = writers, MotionVariance(vertex_count)
        self._variance_mm: np.ndarray | None = None

    def add(self, frame: Frame) -> None:
        self._variance.add(frame.skin_displacement)
        for writer in self._writers:
            writer.add(frame)

    def colour_by(self, variance_mm: np.ndarray) -> None:
        """Use the simulation's own motion variance, which has seen every time step, and not only the frames."""
        self._variance_mm = variance_mm

    def finish(self) -> bool:
        """Whether there was anything to write."""
        for writer in self._writers if self._variance.samples else ():
            writer.finish(1000 * self._variance.rms if self._variance_mm is None else self._variance_mm)
        return self._variance.samples > 0


@contextmanager
def export_animation(
    folder: PathLike, body: ShapedBody, frame_rate: float, formats: Iterable[str] = ("glb",)
) -> Iterator[AnimationExport]:
    """Takes frames at `frame_rate`. The files reach `folder` when the block ends, and not at all if it raises.

    with export_animation("out", body, 30, ["pc2", "gif"]) as export:
        simulate(layer, material, motion, on_frame=export.add)
    """
    folder, names = Path(folder), chosen(formats, ANIMATION_FORMATS)
    try:
        with scratch_folder(folder) as scratch:
            writers = [WRITERS[name](scratch, body, frame_rate) for name in names]
            export = AnimationExport(writers, len(body.vertices))
            yield export
            if export.finish():
                export.paths = [_moved(path, folder / path.name) for path in sorted(scratch.iterdir())]
    except OSError as error:
        raise WriteError(folder, f"the animation cannot be written: {error.strerror or error}") from error


def _moved(source: Path, target: Path) -> Path:
    if source.name != SERIES_FOLDER:
        return source.replace(target)
    # ParaView would take an earlier, longer run's frames for part of this one. Other files there are the user's.
    target.mkdir(exist_ok=True)
    frames = {frame.replace(target / frame.name) for frame in sorted(source.iterdir())}
    for stale in set(target.glob(f"frame_{'[0-9]' * 6}.vtu")) - frames:
        stale.unlink()
    return target
