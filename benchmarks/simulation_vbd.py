"""Against NVIDIA Newton's vertex block descent (`pip install newton`), on the CPU, at equal error.

VBD has neither unposed space nor the Fung energy, so the problems are ones that both can run: the T-posed layer, moved
up and down gently enough that its Neo-Hookean energy and ours, with the same Lamé constants, agree. It gets our mesh,
masses and damping. Errors are against our tightly converged run, so VBD's approach to it also checks our solver.
Each side's time is that of its quickest setting whose colormap is within 5%.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import newton
import numpy as np

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body
from fleshfit.core.surface import vertex_areas
from fleshfit.flesh.drive import steps_in
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate
from fleshfit.flesh.specimens import rigid_motion
from fleshfit.flesh.stepping import Dynamics
from fleshfit.flesh.variance import MotionVariance, relative_error
from fleshfit.motion.loading import load_motion
from fleshfit.motion.motion import Motion
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.traits import likely_shape

MATERIAL = Material(2500.0, 2500.0, saturation=0.1)
OUR_STEPS = (40, 50, 60, 70, 80, 90, 100, 120, 180)
TARGET_ERROR = 0.05
Run = Callable[[], tuple[np.ndarray, float]]  # gives a colormap and its seconds


def landing(body: Body, seconds: float) -> Motion:
    """The pelvis in the built-in jump, from just before touchdown, seen from free fall, at a sixth of its size."""
    jump = load_motion("jump", body.shaped)
    return rigid_motion(
        seconds, lambda t: (0, (jump.sample(1.52 + t)[1][1] + 9.81 * t**2 / 2) / 6, 0), samples_per_second=480
    )


def shaking(body: Body, seconds: float) -> Motion:
    """0.4 g at 4 Hz: so far below the flesh's own frequencies that VBD's numerical damping does least harm."""
    omega = 2 * np.pi * 4
    return rigid_motion(seconds, lambda t: (0, -4 / omega**2 * np.sin(omega * t), 0))


def vbd_model(layer: Layer, masses: np.ndarray) -> newton.Model:
    builder = newton.ModelBuilder(up_axis=newton.Axis.Y, gravity=(0.0, 0.0, 0.0))
    all_masses = np.pad(masses, (0, len(layer.nodes) - len(masses)))  # a mass of zero fixes a particle
    builder.add_particles(layer.nodes.tolist(), np.zeros_like(layer.nodes).tolist(), all_masses.tolist())
    mu, lam, *_ = MATERIAL.constants()
    for tet in layer.tets.tolist():
        builder.add_tetrahedron(*tet, k_mu=float(mu), k_lambda=float(lam))
    builder.color()
    return builder.finalize(device="cpu")


def run_vbd(
    model: newton.Model, layer: Layer, dynamics: Dynamics, motion: Motion, steps_per_second: int, iterations: int
) -> tuple[np.ndarray, float]:
    """The colormap, and the seconds spent in VBD's own steps, in the skeleton's frame."""
    solver = newton.solvers.SolverVBD(model, iterations=iterations)
    state, following, control, free = model.state(), model.state(), model.control(), slice(layer.free_count)
    solver.step(model.state(), following, control, None, 1 / steps_per_second)  # loads its kernels
    variance, spent, rest = MotionVariance(layer.free_count), 0.0, model.particle_q.numpy()[free].astype(float)
    variance.add(0 * rest)
    for step in range(1, steps_in(motion, 1 / steps_per_second) + 1):
        shake = motion.curve(step / steps_per_second, 2)[:3]
        drag = dynamics.damping[:, None] * state.particle_qd.numpy()[free]
        # At the thin rims, an explicit drag must not turn a node round.
        drag /= np.maximum(dynamics.damping[:, None] / steps_per_second, 1)
        state.particle_f.numpy()[free] = -dynamics.masses[:, None] * (shake + drag)
        began = time.perf_counter()
        solver.step(state, following, control, None, 1 / steps_per_second)
        spent += time.perf_counter() - began
        state, following = following, state
        variance.add(state.particle_q.numpy()[free] - rest)
    return layer.on_skin(variance.rms), spent


def quickest_good(runs: dict[str, Run], error_of: Callable[[np.ndarray], float]) -> str:
    """The first setting, in order of cost, whose colormap is close enough."""
    for name, run in runs.items():
        error = error_of(run()[0])
        print(f"  {name:16} error {error:.1%}", flush=True)
        if error <= TARGET_ERROR:
            return name
    raise SystemExit("no setting is close enough")


def compare(layer: Layer, motion: Motion, ladder: list[str], rounds: int) -> None:
    areas = vertex_areas(layer.body.vertices, layer.body.model.faces)
    converged = simulate(layer, MATERIAL, motion, SimulationSettings(30, 960, tolerance=0.002)).motion_variance
    dynamics = Dynamics(layer, MATERIAL, SimulationSettings())
    vbd = partial(run_vbd, vbd_model(layer, dynamics.masses), layer, dynamics, motion)
    ours = {f"fleshfit {steps}": partial(run_ours, layer, motion, steps) for steps in OUR_STEPS}
    theirs = {f"VBD {rung}": partial(vbd, *map(int, rung.split("x"))) for rung in ladder}
    error_of = partial(relative_error, reference=converged, areas=areas)
    chosen = [side[quickest_good(side, error_of)] for side in (ours, theirs)]
    # In turns, so that a busy spell of the machine slows both.
    seconds = np.array([[run()[1] for run in chosen] for _ in range(rounds)]) / motion.duration
    low, ratio, high = np.percentile(seconds[:, 1] / seconds[:, 0], [25, 50, 75])
    print("  seconds a simulated second: ours {:.2f}, VBD {:.2f}".format(*np.median(seconds, axis=0)))
    print(f"  VBD takes {ratio:.0f} times as long (quartiles {low:.0f} to {high:.0f}). Target: 20 times.")


def run_ours(layer: Layer, motion: Motion, steps_per_second: int) -> tuple[np.ndarray, float]:
    result = simulate(layer, MATERIAL, motion, SimulationSettings(steps_per_second, steps_per_second))
    return result.motion_variance, result.effort.seconds


PROBLEMS = {problem.__name__: problem for problem in (landing, shaking)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--seconds", type=float, default=0.3)
    rungs = ["360x1", "420x1", "240x2", "480x1", "540x1", "300x2", "600x1", "360x2", "720x1", "960x1"]
    parser.add_argument("--ladder", nargs="+", default=rungs, help="VBD's steps a second x iterations, cheapest first")
    parser.add_argument("--rounds", type=int, default=15, help="of timing")
    options = parser.parse_args()
    subject = Body(load_model(), likely_shape("female", 1.68, 27))
    for name in options.problems:
        print(name)
        compare(make_flesh(subject).layer, PROBLEMS[name](subject, options.seconds), options.ladder, options.rounds)
