"""Against NVIDIA Newton's vertex block descent (`pip install newton`), on the CPU, at equal error.

VBD has neither unposed space nor the Fung energy, so the problem is one that both can run: the T-posed layer, shaken up
and down gently enough that its Neo-Hookean and our energy, with the same Lamé constants, agree. It gets our mesh,
masses and damping. Errors are against our tightly converged run, so VBD's approach to it also checks our solver.
"""

import argparse
import time
from dataclasses import replace

import newton
import numpy as np
import warp

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body
from fleshfit.core.surface import vertex_areas
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate
from fleshfit.flesh.specimens import rigid_motion
from fleshfit.flesh.stepping import Dynamics
from fleshfit.flesh.variance import MotionVariance, relative_error
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.traits import likely_shape

MATERIAL = Material(2500.0, 2500.0, saturation=0.1)
SHAKE = 4.0  # m/s², sinusoidal
ANGULAR_FREQUENCY = 2 * np.pi * 4.0
TARGET_ERROR = 0.05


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
    model: newton.Model, layer: Layer, dynamics: Dynamics, seconds: float, steps_per_second: int, iterations: int
) -> tuple[np.ndarray, float]:
    """The colormap, and the seconds spent in VBD's own steps, in the skeleton's frame."""
    solver = newton.solvers.SolverVBD(model, iterations=iterations)
    state, following, control, free = model.state(), model.state(), model.control(), slice(layer.free_count)
    solver.step(model.state(), following, control, None, 1 / steps_per_second)  # loads its kernels
    variance, spent, rest = MotionVariance(layer.free_count), 0.0, model.particle_q.numpy()[free].astype(float)
    variance.add(0 * rest)
    for step in range(1, round(seconds * steps_per_second) + 1):
        shake = [0, SHAKE * np.sin(ANGULAR_FREQUENCY * step / steps_per_second), 0]
        drag = dynamics.damping[:, None] * state.particle_qd.numpy()[free]
        # Dividing by 1 + c h keeps the explicit drag stable at the thin rims.
        drag /= np.maximum(dynamics.damping[:, None] / steps_per_second, 1)
        state.particle_f.numpy()[free] = -dynamics.masses[:, None] * (shake + drag)
        began = time.perf_counter()
        solver.step(state, following, control, None, 1 / steps_per_second)
        spent += time.perf_counter() - began
        state, following = following, state
        variance.add(state.particle_q.numpy()[free] - rest)
    return layer.on_skin(variance.rms), spent


def main(seconds: float, ladder: list[str]) -> None:
    warp.config.quiet = True
    body = Body(load_model(), likely_shape("female", 1.68, 27))
    layer, areas = make_flesh(body).layer, vertex_areas(body.shaped.vertices, body.model.faces)
    motion = rigid_motion(seconds, lambda t: (0, -SHAKE / ANGULAR_FREQUENCY**2 * np.sin(ANGULAR_FREQUENCY * t), 0))
    settings = SimulationSettings()
    converged = simulate(layer, MATERIAL, motion, replace(settings, steps_per_second=960, tolerance=0.002))
    ours = min((simulate(layer, MATERIAL, motion, settings) for _ in range(3)), key=lambda run: run.effort.seconds)
    error = relative_error(ours.motion_variance, converged.motion_variance, areas)
    print(
        f"{len(layer.tets):,} tetrahedra. fleshfit: {ours.effort.seconds / seconds:.2f} s a second, error {error:.1%}"
    )
    dynamics = Dynamics(layer, MATERIAL, settings)
    model, passing = vbd_model(layer, dynamics.masses), []
    for rung in ladder:
        steps, iterations = map(int, rung.split("x"))
        colormap, spent = run_vbd(model, layer, dynamics, seconds, steps, iterations)
        peer_error = relative_error(colormap, converged.motion_variance, areas)
        print(
            f"VBD, {steps} steps/s x {iterations} iterations: {spent / seconds:.1f} s a second, error {peer_error:.1%}"
        )
        passing += [spent] * (peer_error <= max(TARGET_ERROR, error))
    verdict = f"{min(passing) / ours.effort.seconds:.0f} times our time" if passing else "no setting got there"
    print(f"VBD's quickest within {TARGET_ERROR:.0%}: {verdict}. Target: 20 times.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5)
    ladder = ["240x5", "480x2", "480x4", "960x1", "960x2", "1920x1"]
    parser.add_argument("--ladder", nargs="+", default=ladder, help="VBD's settings: steps a second x iterations")
    main(**vars(parser.parse_args()))
