"""Time, size and memory of each export, on a clip and on one several times as long.

python benchmarks/export_speed.py [--seconds 4] [--repeats 10] [--motion run]

The clip is simulated once; the long one is its frames over again.
"""

import argparse
import json
import struct
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body
from fleshfit.flesh.frames import Frame
from fleshfit.flesh.simulation import simulate
from fleshfit.motion.loading import load_motion
from fleshfit.pipeline.exports.animation import export_animation
from fleshfit.pipeline.exports.formats import ANIMATION_FORMATS
from fleshfit.tissue.flesh import make_flesh

FRAME_RATE = 30.0


def measured(frames: list[Frame], name: str, repeats: int) -> str:
    count = repeats * len(frames)
    with TemporaryDirectory() as folder:
        tracemalloc.start()
        began = time.process_time()
        with export_animation(folder, frames[0].layer.body, FRAME_RATE, [name]) as export:
            for index in range(count):
                export.add(replace(frames[index % len(frames)], index=index))
        seconds, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        size = sum(path.stat().st_size for path in Path(folder).rglob("*"))
        line = f"{name} {count:5} frames: {1000 * seconds / count:5.1f} ms a frame, file {size / 1e6:6.1f} MB, "
        return line + f"memory {peak / 1e6:4.0f} MB" + (morph_summary(export.paths[0]) if name == "glb" else "")


def morph_summary(path: Path) -> str:
    content = path.read_bytes()
    extras = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])["meshes"][0]["extras"]
    return f", {len(extras['targetNames'])} targets, RMS error {extras['rms_error_mm']:.3f} mm"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=4)
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--motion", default="run")
    parser.add_argument("--formats", nargs="+", default=ANIMATION_FORMATS)
    arguments = parser.parse_args()
    body = Body(load_model(), np.zeros(1))
    flesh, motion = make_flesh(body), load_motion(arguments.motion, body.shaped).trimmed(0, arguments.seconds)
    frames: list[Frame] = []
    simulate(flesh.layer, flesh.material, motion, on_frame=frames.append)
    print("Target: memory does not grow with the clip. A GIF ends after 12 s, so it is run once.")
    for name in arguments.formats:
        for repeats in sorted({1, 1 if name == "gif" else arguments.repeats}):
            print(measured(frames, name, repeats), flush=True)


if __name__ == "__main__":
    main()
