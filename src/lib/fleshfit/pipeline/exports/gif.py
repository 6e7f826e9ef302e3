"""A looping preview from the front and from behind, coloured by how far the flesh is from its mean place just then."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from fleshfit.body.model import ShapedBody
from fleshfit.flesh.frames import Frame
from fleshfit.pipeline.exports.colours import colours_of
from fleshfit.view.render import Camera, render_mesh

# A GIF is stored and played from memory, so it shows only the start of a long clip.
MAX_SECONDS = 12.0
MAX_FRAME_RATE = 30.0
AZIMUTHS = (30.0, 210.0)
SIZE = 400
LEGEND_HEIGHT = 34


class GifWriter:
    def __init__(self, folder: Path, body: ShapedBody, frame_rate: float) -> None:
        self._path, self._faces = folder / "animation.gif", body.model.faces
        self._stride = math.ceil(frame_rate / MAX_FRAME_RATE)
        self._seconds = self._stride / frame_rate
        self._skins: list[np.ndarray] = []
        self._displacements: list[np.ndarray] = []

    def add(self, frame: Frame) -> None:
        if frame.index % self._stride == 0 and frame.time < MAX_SECONDS:
            # The camera follows the pelvis across the floor, but not upward.
            self._skins.append((frame.skin - frame.skeleton.joints[0] * [1, 0, 1]).astype(np.float32))
            self._displacements.append(frame.skin_displacement.astype(np.float16))

    def finish(self, variance_mm: np.ndarray) -> None:
        mean = sum(displacement.astype(np.float32) for displacement in self._displacements) / len(self._skins)
        distances = np.array([1000 * np.linalg.norm(moved - mean, axis=1) for moved in self._displacements])
        top = max(float(f"{np.percentile(distances[:, ::5], 99.97):.2g}"), 1.0)
        outline = np.array([skin[::7] for skin in self._skins])
        cameras = [Camera.framing(outline, azimuth, 5, SIZE) for azimuth in AZIMUTHS]
        legend = _legend(sum(camera.width for camera in cameras), top)

        def picture(index: int) -> Image.Image:
            colours = colours_of(distances[index], top)
            views = [render_mesh(self._skins[index], self._faces, camera, colours) for camera in cameras]
            height = max(len(view) for view in views)
            views = [np.pad(view, [(height - len(view), 0), (0, 0), (0, 0)], constant_values=255) for view in views]
            return Image.fromarray(np.vstack([np.hstack(views), legend]))

        # One palette, from a calm, a middling and a lively frame, keeps the colours from flickering.
        samples = np.argsort(distances.mean(axis=1))[[0, len(distances) // 2, -1]]
        palette = Image.fromarray(np.vstack([np.asarray(picture(index)) for index in samples])).quantize(255)
        pictures = (picture(i).quantize(palette=palette, dither=Image.Dither.NONE) for i in range(len(distances)))
        # Delays count in hundredths of a second; rounding the running total keeps the speed true.
        delays = 10 * np.diff(np.round(100 * self._seconds * np.arange(len(distances) + 1))).astype(int)
        duration = delays.tolist() if len(delays) > 1 else int(delays[0])
        next(pictures).save(
            self._path, save_all=True, append_images=pictures, duration=duration, loop=0, optimize=False
        )


def _legend(width: int, top: float) -> np.ndarray:
    pixels = np.full((LEGEND_HEIGHT, width, 3), 255, np.uint8)
    left, right = width // 8, width - width // 8
    pixels[4:14, left:right] = 255 * colours_of(np.linspace(0, top, right - left), top)
    legend = Image.fromarray(pixels)
    for x, text in ((left, "0"), (width // 2, "flesh motion"), (right, f"{top:g} mm")):
        ImageDraw.Draw(legend).text((x, 17), text, "black", anchor="ma", font_size=12)
    return np.asarray(legend)
