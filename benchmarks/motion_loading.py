"""Time and memory of loading a long BVH clip, and what cleaning does to the public clips.

python benchmarks/motion_loading.py [--minutes 10]
"""

import argparse
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fleshfit.body.loading import load_model
from fleshfit.body.model import ShapedBody
from fleshfit.core.public import public_folder
from fleshfit.motion.loading import MotionSettings, load_motion
from fleshfit.motion.motion import Motion

RATE = 240
THIGHS_AND_TRUNK = [0, 4, 5, 12]


def long_clip(source: Path, path: Path, minutes: float) -> None:
    """The source's frames, forward and backward, for as long as asked."""
    head, _, rest = source.read_text().partition("Frames:")
    _, timing, _, *lines = rest.strip().splitlines()
    count, cycle = round(60 * minutes / float(timing.split(":")[1])), lines + lines[::-1]
    with path.open("w") as file:
        file.write(f"{head}Frames: {count}\n{timing}\n")
        file.writelines(f"{cycle[frame % len(cycle)]}\n" for frame in range(count))


def loading(path: Path, body: ShapedBody) -> None:
    began = time.process_time()
    np.loadtxt(path, skiprows=path.open().read(100_000).partition("Frame Time")[0].count("\n") + 1)
    numbers, began = time.process_time() - began, time.process_time()
    motion = load_motion(path, body)
    seconds, began = time.process_time() - began, time.process_time()
    motion.sample(np.arange(10_000) / RATE)
    sampling = (time.process_time() - began) / 10_000
    tracemalloc.start()
    load_motion(path, body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{motion.duration / 60:5.1f} min, {path.stat().st_size / 1e6:4.0f} MB: {seconds:5.2f} s "
        f"({seconds / numbers:.1f} x numpy.loadtxt on its numbers alone), peak {peak / 1e6:.0f} MB, "
        f"{1e6 * sampling:.1f} µs a sampled pose"
    )


def peak_acceleration(motion: Motion, body: ShapedBody) -> float:
    joints = motion.skeleton(body, motion.times(RATE)).joints[:, THIGHS_AND_TRUNK]
    return float(np.linalg.norm(np.diff(joints, 2, axis=0), axis=2).max() * RATE**2 / 9.81)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes, body, clips = parser.parse_args().minutes, load_model().shaped(), public_folder() / "motions"
    print("Loading (target: a ten-minute clip leaves nearly all of 1 GB to the simulation)")
    with TemporaryDirectory() as folder:
        for length in (minutes / 10, minutes):
            long_clip(clips / "01_01_forward_jumps.bvh", Path(folder, "long.bvh"), length)
            loading(Path(folder, "long.bvh"), body)
    print("Peak acceleration of pelvis, knees and neck in g: as recorded, filtered, filtered and repaired")
    ways = [MotionSettings(None, repair=False), MotionSettings(repair=False), MotionSettings()]
    for path in sorted(clips.glob("*.bvh")):
        peaks = (peak_acceleration(load_motion(path, body, settings=settings), body) for settings in ways)
        print(f"{path.stem:28}", *(f"{peak:7.1f}" for peak in peaks))


if __name__ == "__main__":
    main()
