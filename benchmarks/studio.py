"""The studio's frame rate, and the time from an edit to the first frame drawn with it.

python benchmarks/studio.py                 # in a window; without a screen, under xvfb-run
python benchmarks/studio.py --no-drawing    # everything but OpenGL's own work
"""

import argparse
import time
from contextlib import chdir
from tempfile import TemporaryDirectory

import numpy as np
import polyscope as ps

from fleshfit.view.studio.display import WINDOW_SIZE, open_display
from fleshfit.view.studio.session import Session
from fleshfit.view.studio.subject import measured_subject
from fleshfit.view.studio.window import Window

BODIES = {
    "woman, 163 cm, 62 kg": ({"height": 1.63, "mass": 62.0}, "female"),
    "man, 188 cm, 125 kg": ({"height": 1.88, "mass": 125.0}, "male"),
}
EDITS = {"young_normal": ("stiffness edit", 0.5), "thickness": ("thickness edit", 2.0)}


def play(window: Window, label: str, frames: int | None, poked: bool = False) -> None:
    playback = window.session.editor.playback
    playback.seek(0)
    playback.playing = True
    for _ in range(2):  # links the shaders
        window.tick()
    seconds = []
    for frame in range(frames or round(30 * playback.motion.duration)):
        if poked and frame % 30 == 0:
            playback.press(window.session.editor.vertex)
            playback.release()
        window.tick()
        seconds.append(window.seconds[-1])
    solving, drawing = 1e3 * np.mean(seconds, axis=0)
    print(
        f"  {label:<16} simulating {solving:5.1f} ms, drawing {drawing:5.1f} ms, slowest frame "
        f"{1e3 * np.sum(seconds, axis=1).max():4.0f} ms: {1e3 / (solving + drawing):5.1f} frames/s (target 20)"
    )


def edit(window: Window, parameter: str) -> None:
    editor, (label, target), delays = window.session.editor, EDITS[parameter], []
    editor.coloured_by = parameter
    for factor in (1.5, 0.5, 1.2, 0.7, 1.0):
        editor.playback.seek(editor.playback.motion.duration * factor / 2)
        began = time.perf_counter()
        editor.draft.set(editor.point, parameter, factor * editor.draft.interpolated[parameter][editor.index])
        window.tick()
        delays.append(time.perf_counter() - began)
        assert editor.playback.frame.material is editor.playback.flesh.material and not window.session.failed
    editor.coloured_by = "motion_variance"
    print(f"  {label:<16} median {np.median(delays):.2f} s, slowest {max(delays):.2f} s (target {target:g} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--no-drawing", action="store_true", help="use Polyscope's back end that draws nothing")
    parser.add_argument("--frames", type=int, help="of each motion (default: all)")
    parser.add_argument("--motions", nargs="+", default=["jump", "run", "jumping_jacks"], help="names, or full paths")
    parser.add_argument("--size", type=int, nargs=2, default=WINDOW_SIZE, help="of the window")
    options = parser.parse_args()
    open_display("openGL_mock" if options.no_drawing else "openGL3_glfw")
    ps.set_window_size(*options.size)
    for name, (measurements, sex) in BODIES.items():
        print(name)
        with TemporaryDirectory() as scratch, chdir(scratch):
            window = Window(Session(measured_subject(measurements, sex)))
            for motion in reversed(options.motions):
                window.session.play(motion)
                play(window, window.session.editor.playback.motion.name, options.frames)
            play(window, "... poked", options.frames, poked=True)
            window.session.editor.cut_through_point("side")
            play(window, "... cut open", options.frames)
            for parameter in EDITS:
                edit(window, parameter)


if __name__ == "__main__":
    main()
