"""Tissue estimation on simulated subjects: the colormap of a motion that was not fitted, and the time taken.

Each sequence has hidden tissue, a finer mesh and time step than the estimator's, 1 mm of noise along each axis and a
5 mm static offset, and begins in mid-motion. Times are right only with `--workers 1` on an idle machine.
"""

import argparse
import tempfile
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body
from fleshfit.core.jobs import map_jobs
from fleshfit.core.surface import vertex_areas
from fleshfit.flesh.layer.build import LayerSettings
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate
from fleshfit.flesh.variance import relative_error
from fleshfit.motion.loading import load_motion
from fleshfit.tissue.estimation.estimator import estimate_tissue, pose_problem
from fleshfit.tissue.estimation.identifiability import QUANTITIES
from fleshfit.tissue.estimation.search import Search
from fleshfit.tissue.estimation.sequence import read_sequence, write_sequence
from fleshfit.tissue.estimation.synthetic import as_scanned, hidden_tissue, simulated_sequence
from fleshfit.tissue.flesh import make_flesh

SKIPPED_SECONDS = 0.2
LAYERED = LayerSettings(segments=2, deep_segments=3, min_edge_share=0.09)


@dataclass(frozen=True)
class Case:
    sex: str
    seed: int
    fitted: str
    predicted: str
    layer: LayerSettings = LAYERED
    softer: bool = False
    frame_rate: float = 60.0
    rough: bool = False  # also offsets that follow the pose, jitter in the poses, and more damping than is assumed


CASES = {
    "stiff": Case("female", 11, "run", "jump"),
    "soft": Case("male", 12, "jumping_jacks", "run", softer=True),
    "rough": Case("female", 13, "run", "jumping_jacks", frame_rate=30, rough=True),
    "refined": Case("female", 14, "run", "jump", LayerSettings(refinement=1)),
}


def tell(name: str, search: Search) -> None:
    print(f"{name}: iteration {search.iterations}, residual {1e3 * search.residuals[-1]:.3f} mm", flush=True)


def study(seconds: float, name: str) -> str:
    case, model = CASES[name], load_model()
    rng = np.random.default_rng(case.seed)
    body = Body(model, model.shape_prior(case.sex).sample(rng, 1)[0])
    default = make_flesh(body)
    truth = make_flesh(body, hidden_tissue(default.tissue, rng, case.softer), case.layer)
    if case.rough:
        truth = replace(truth, material=replace(truth.material, damping_ratio=1.5 * truth.material.damping_ratio))
    fine = SimulationSettings(case.frame_rate, 180)
    motion = load_motion(case.fitted, body.shaped).trimmed(0, seconds + SKIPPED_SECONDS)
    sequence = simulated_sequence(body, truth, motion, fine, SKIPPED_SECONDS)
    sequence = as_scanned(sequence, rng, pose_offset=0.002 * case.rough, pose_jitter=np.radians(0.1) * case.rough)

    with tempfile.TemporaryDirectory() as folder:
        write_sequence(Path(folder, "sequence.npz"), sequence)
        began, cpu = time.perf_counter(), time.process_time()
        problem = pose_problem(read_sequence(Path(folder, "sequence.npz"), model))
        estimate = estimate_tissue(problem, Path(folder, "checkpoint.npz"), on_iteration=partial(tell, name))
        wall, cpu = time.perf_counter() - began, time.process_time() - cpu

    other, areas = load_motion(case.predicted, body.shaped), vertex_areas(body.shaped.vertices, model.faces)
    wanted = simulate(truth.layer, truth.material, other, fine).motion_variance
    start, found, floor = (
        relative_error(simulate(flesh.layer, flesh.material, other).motion_variance, wanted, areas)
        for flesh in map(default.with_tissue, (default.tissue, estimate.tissue, truth.tissue))
    )
    exponents, report = np.array(list(QUANTITIES.values())), estimate.report()
    rows = {
        "error of the start": np.log(default.tissue.values / truth.tissue.values) @ exponents.T,
        "error of the estimate": np.log(estimate.tissue.values / truth.tissue.values) @ exponents.T,
        "deviation claimed": estimate.uncertainty.deviations(exponents),
    }
    lines = [
        f"{name}: {report['sequence_seconds']:.1f} s of {case.fitted} at {case.frame_rate:g} frames/s, made on "
        f"{len(truth.layer.tets):,} tetrahedra and fitted on {len(default.layer.tets):,}",
        f"  colormap of {case.predicted}: {found:.1%} off (target 15%); "
        f"{start:.1%} from the start, {floor:.1%} from the true tissue on the estimator's mesh",
        f"  {wall:.0f} s, of which {cpu:.0f} s on the CPU (target 600 s for 4 s), {report['iterations']} iterations",
        f"  residual {report['starting_residual_mm']:.2f} to {report['residual_mm']:.2f} mm; "
        f"{report['determined_parameters']:.0f} of {estimate.tissue.values.size} parameters determined",
        f"  {'logarithms, RMS over the points':32}" + "".join(f"{quantity:>9}" for quantity in QUANTITIES),
        *(f"  {row:32}" + "".join(f"{rms:9.3f}" for rms in np.mean(v**2, axis=0) ** 0.5) for row, v in rows.items()),
    ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--seconds", type=float, default=4.0, help="of each sequence")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--cluster", help="address of a Dask scheduler")
    options = parser.parse_args()
    print(*map_jobs(partial(study, options.seconds), options.cases, options.cluster, options.workers), sep="\n\n")


if __name__ == "__main__":
    main()
