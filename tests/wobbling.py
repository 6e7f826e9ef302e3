"""Frames of made-up flesh motion on a real layer, for tests that need no solver."""

import numpy as np

from fleshfit.flesh.frames import Frame
from fleshfit.flesh.layer.build import build_layer
from fleshfit.flesh.material import Material
from fleshfit.motion.loading import load_motion

FRAME_RATE = 10.0


def wobbling_frames(body, count):
    layer, motion = build_layer(body, 0.02), load_motion("run", body)
    places = layer.nodes[: layer.free_count]
    return [
        Frame(index, index / FRAME_RATE, 0.002 * np.sin(index + 9 * places[:, ::-1]), layer, Material(), motion)
        for index in range(count)
    ]
