"""2D joints from BlazePose (Bazarevsky and others, 2020). We frame the views, so its person detector is not needed."""

import os
import threading
from functools import cache
from typing import Any

import numpy as np

from fleshfit.scan.cameras import IMAGE_SIZE
from fleshfit.scan.network_file import network_path
from fleshfit.scan.triangulation import Detections

INPUT_SIZE = 256
# Of the network's 33 body points, those that have a place on the body model. Each right one follows its left.
_LEFT_OUTPUTS = {
    "ear": 7, "shoulder": 11, "elbow": 13, "wrist": 15, "pinky1": 17, "index1": 19,
    "hip": 23, "knee": 25, "ankle": 27, "heel": 29, "big_toe": 31,
}  # fmt: skip
OUTPUTS = {
    "nose": 0,
    "left_eye": 2,
    "right_eye": 5,
    **{
        f"{side}_{name}": left + step
        for name, left in _LEFT_OUTPUTS.items()
        for step, side in enumerate(("left", "right"))
    },
}
_IN_USE = threading.Lock()


def detect(images: np.ndarray) -> Detections:
    """Joints in RGB images (views, 256, 256, 3) in [0, 1], given in the pixels of the full-size views."""
    outputs = []
    with _IN_USE:
        network = _network()
        source = network.get_input_details()[0]["index"]
        result = next(output["index"] for output in network.get_output_details() if output["name"] == "Identity")
        for image in images:
            network.set_tensor(source, image[None])
            network.invoke()
            outputs.append(network.get_tensor(result).reshape(-1, 5)[list(OUTPUTS.values())])
    x_y, logits = np.split(np.array(outputs, float)[..., [0, 1, 3, 4]], 2, axis=-1)
    # A joint counts as far as it is both unhidden and inside the picture.
    confidence = (1 + np.tanh(logits.min(axis=-1) / 2)) / 2
    return Detections(tuple(OUTPUTS), x_y * (IMAGE_SIZE / INPUT_SIZE), confidence)


@cache
def _network() -> Any:
    from ai_edge_litert.interpreter import Interpreter

    # One thread: LiteRT's pool spins while it waits, which is ruinous when scans run side by side.
    network = Interpreter(str(network_path()), num_threads=1)
    # LiteRT announces its delegate on the process's standard error, where our one-line errors go, and has no switch.
    errors = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
            network.allocate_tensors()
    finally:
        os.dup2(errors, 2)
        os.close(errors)
    return network
