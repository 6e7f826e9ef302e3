"""The solver: speed and error on three clips, against scikit-fem, on a finer mesh, on a long clip, and at start-up."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body, save_body
from fleshfit.core.archives import write_arrays
from fleshfit.core.surface import vertex_areas
from fleshfit.flesh.layer.build import LayerSettings
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate, simulate_skin
from fleshfit.flesh.variance import relative_error
from fleshfit.motion.amass import Z_UP_TO_Y_UP
from fleshfit.motion.loading import load_motion
from fleshfit.motion.motion import Motion
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.traits import likely_shape

DEFAULT = SimulationSettings()
CONVERGED = replace(DEFAULT, steps_per_second=8 * DEFAULT.steps_per_second, tolerance=0.002)
BUILT_IN = ("run", "jump", "jumping_jacks")


def clips(body: Body, options: argparse.Namespace) -> list[Motion]:
    return [load_motion(name, body.shaped).trimmed(options.start, options.end) for name in options.clips]


def speed(body: Body, options: argparse.Namespace) -> None:
    flesh = make_flesh(body)
    print(f"{len(flesh.layer.tets):,} moving tetrahedra. Target: at most 1 s a simulated second, and 0.5 as the aim.")
    for motion in clips(body, options):
        runs = [simulate(flesh.layer, flesh.material, motion).report() for _ in range(3)]
        best = min(run["solve_seconds"] / run["simulated_seconds"] for run in runs)
        print(f"  {motion.name:16} {best:.2f} s, {runs[0]['iterations_per_step']:.1f} iterations a step")


def accuracy(body: Body, options: argparse.Namespace) -> None:
    flesh, areas = make_flesh(body), vertex_areas(body.shaped.vertices, body.model.faces)
    print("Against a tightly converged run at an eighth of the step. Target: colormap within 5%.")
    for motion in clips(body, options):
        converged, path = simulate_skin(flesh.layer, flesh.material, motion, CONVERGED)
        for steps in (DEFAULT.steps_per_second, 2 * DEFAULT.steps_per_second):
            result, skin = simulate_skin(flesh.layer, flesh.material, motion, replace(DEFAULT, steps_per_second=steps))
            colormap = relative_error(result.motion_variance, converged.motion_variance, areas)
            trajectory = relative_error(skin, path, areas)
            print(f"  {motion.name:16} {steps:.0f} steps/s: colormap {colormap:.1%}, trajectory {trajectory:.1%}")


def mesh(body: Body, options: argparse.Namespace) -> None:
    areas = vertex_areas(body.shaped.vertices, body.model.faces)
    coarse, fine = make_flesh(body), make_flesh(body, settings=LayerSettings(refinement=options.refinement))
    print(f"Against {len(fine.layer.tets):,} tetrahedra at a quarter of the step. Target: colormap within 15%.")
    for motion in clips(body, options):
        settings = replace(DEFAULT, steps_per_second=4 * DEFAULT.steps_per_second, tolerance=0.02)
        converged = simulate(fine.layer, fine.material, motion, settings).motion_variance
        error = relative_error(simulate(coarse.layer, coarse.material, motion).motion_variance, converged, areas)
        print(f"  {motion.name:16} {error:.1%}")


def scikit_fem(body: Body, options: argparse.Namespace) -> None:
    flesh, areas = make_flesh(body), vertex_areas(body.shaped.vertices, body.model.faces)
    print(f"Newton on scikit-fem, same steps and tolerance, {options.peer_seconds} s of each clip. Target: 100 times.")
    for motion in clips(body, options):
        part = motion.trimmed(motion.duration / 2, motion.duration / 2 + options.peer_seconds)
        converged = simulate(flesh.layer, flesh.material, part, CONVERGED).motion_variance
        peer, ours = (
            simulate(flesh.layer, flesh.material, part, replace(DEFAULT, solver=name)) for name in ("reference", "fast")
        )
        errors = [relative_error(result.motion_variance, converged, areas) for result in (peer, ours)]
        print(
            f"  {motion.name:16} {peer.effort.seconds / ours.effort.seconds:.0f} times: "
            f"{peer.effort.seconds / peer.simulated_seconds:.0f} s a simulated second at {errors[0]:.1%} colormap "
            f"error, against {ours.effort.seconds / ours.simulated_seconds:.2f} s at {errors[1]:.1%}"
        )


def command(body: Body, options: argparse.Namespace) -> None:
    """Jumping jacks over and over, from an AMASS file, through the command with its default export."""
    times = np.arange(round(options.minutes * 3600) + 1) / 60
    poses, translation = load_motion("jumping_jacks", body.shaped).poses(1 + times % 1)
    to_z_up = Z_UP_TO_Y_UP.inv()
    poses[:, 0] = (to_z_up * Rotation.from_rotvec(poses[:, 0])).as_rotvec()
    poses = np.pad(poses.reshape(len(times), -1), [(0, 0), (0, 90)])
    with tempfile.TemporaryDirectory() as scratch:
        body_file, clip_file = Path(scratch, "body.npz"), Path(scratch, "long.npz")
        save_body(body_file, body)
        write_arrays(clip_file, {"poses": poses, "trans": to_z_up.apply(translation), "mocap_framerate": 60.0})
        call = [sys.executable, "-m", "fleshfit", "simulate", body_file, clip_file, "--out", scratch, "--progress=json"]
        subprocess.run([*call, "--end=0.1"], check=True, stdout=subprocess.DEVNULL)
        began = time.perf_counter()
        with subprocess.Popen(call, stdout=subprocess.PIPE) as process:
            arrivals = [time.perf_counter() - began for _ in process.stdout or ()]
        report = json.loads(Path(scratch, "report.json").read_text())
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"A second run starts stepping after {arrivals[0]:.1f} s. Target: 5 s.")
    print(
        f"{report['simulated_seconds']:.0f} s of motion: {arrivals[-1]:.0f} s in all, {report['solve_seconds']:.0f} s"
    )
    print(f"  of it solving, in {megabytes:.0f} MB. Target: ten minutes in 1,000 MB.")


PARTS = {part.__name__: part for part in (speed, accuracy, mesh, scikit_fem, command)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--clips", nargs="+", default=BUILT_IN, help="built-in names or files")
    parser.add_argument("--start", type=float, default=0.0, help="seconds into each clip")
    parser.add_argument("--end", type=float, help="seconds into each clip")
    parser.add_argument("--peer-seconds", type=float, default=0.25)
    parser.add_argument("--refinement", type=int, default=1, help="of the finer mesh")
    parser.add_argument("--minutes", type=float, default=10.0, help="of the long clip")
    parser.add_argument("--sex", default="female")
    parser.add_argument("--height", type=float, default=1.68, help="metres")
    parser.add_argument("--bmi", type=float, default=27.0)
    arguments = parser.parse_args()
    subject = Body(load_model(), likely_shape(arguments.sex, arguments.height, arguments.bmi))
    for name in arguments.parts:
        PARTS[name](subject, arguments)
