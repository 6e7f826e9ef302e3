"""The flesh layer: validity and time on random and extreme bodies, continuity, edits, and both meshers' accuracy."""

import argparse
import itertools
import time
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import igl
import numpy as np
import pandas as pd

from fleshfit.body.loading import load_model
from fleshfit.body.model import SEXES, BodyModel
from fleshfit.body.stored import Body
from fleshfit.core.errors import FleshfitError
from fleshfit.core.jobs import map_jobs
from fleshfit.flesh.layer.build import MESHERS, LayerSettings
from fleshfit.flesh.layer.quality import element_quality, faults
from fleshfit.flesh.simulation import simulate
from fleshfit.motion.loading import load_motion
from fleshfit.tissue.default import tissue_for
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.parameters import HIGH, LOW, THICKNESS, Tissue
from fleshfit.tissue.sampling import random_people
from fleshfit.tissue.study import LANDING, colormap_error
from fleshfit.tissue.traits import likely_shape


class Case(NamedTuple):
    kind: str
    betas: np.ndarray
    seed: int
    mesher: str = "columns"


def cases(count: int, rng: np.random.Generator) -> list[Case]:
    """Half are random people; a quarter add their quirks to corner builds; a quarter are 1.5 times as odd as people."""
    people = random_people(rng, count)
    means = np.array([load_model().shape_prior(sex).mean for sex in SEXES])[np.arange(count) % 2]
    corners = [likely_shape(*corner) for corner in itertools.product(SEXES, (1.40, 2.05), (15, 45))]
    found = []
    for index, (person, mean) in enumerate(zip(people, means, strict=True)):
        quirks = (person - mean) * (np.arange(len(person)) >= 5)
        choices = [("random", person)] * 2 + [
            ("corner", corners[index // 4 % 8] + quirks),
            ("odd", mean + 1.5 * (person - mean)),
        ]
        found.append(Case(*choices[(index + index // 4) % 4], index))
    return found


@cache
def warmed_up() -> BodyModel:
    """Load the kernels and do the work that all bodies share, once in each process."""
    make_flesh(Body(load_model(), np.zeros(1)))
    return load_model()


def judge(case: Case) -> dict[str, float | str]:
    """One body with its own tissue, and then with the thinnest, the thickest and a wildly varying layer."""
    model = warmed_up()
    body = Body(model, case.betas)
    started = time.process_time()
    try:
        flesh = make_flesh(body, settings=LayerSettings(case.mesher))
    except FleshfitError:
        return {"kind": case.kind, "valid": False}
    seconds, layers = time.process_time() - started, [flesh.layer]
    if case.mesher == "columns":
        low, high = LOW[THICKNESS], HIGH[THICKNESS]
        wild = np.random.default_rng(case.seed).uniform(low, high, model.vertex_count)
        layers += [flesh.scaffold.layer(thickness) for thickness in (low, high, wild)]
    inner = np.setdiff1d(np.arange(len(flesh.layer.nodes)), flesh.layer.skin_nodes)
    return {
        "kind": case.kind,
        "valid": not any(faults(layer) for layer in layers),
        "seconds": seconds,
        "tets": len(flesh.layer.tets),
        "prisms_left_out": len(flesh.scaffold.patch.faces) - len(flesh.scaffold.columns.open_faces()),
        "nodes_outside": (
            igl.fast_winding_number(body.shaped.vertices, model.faces, flesh.layer.nodes[inner]) < 0.5
        ).sum(),
        "capped_percent": flesh.report()["capped_skin_percent"],
        **element_quality(flesh.layer),
    }


def colormap(job: tuple[np.ndarray, Tissue, LayerSettings]) -> np.ndarray:
    betas, tissue, settings = job
    body = Body(load_model(), betas)
    flesh = make_flesh(body, tissue, settings)
    motion = load_motion(LANDING.motion, body.shaped).trimmed(LANDING.start, LANDING.end)
    return simulate(flesh.layer, flesh.material, motion).motion_variance_mm


def validity(count: int, run: Callable) -> None:
    chosen = cases(count, np.random.default_rng(11))
    for mesher, tried in zip(MESHERS, (chosen, chosen[: count // 5]), strict=True):
        table = pd.DataFrame(run(judge, [case._replace(mesher=mesher) for case in tried]))
        print(f"\n{mesher}: {table['valid'].sum()} of {len(table)} valid (target: all, each in under 2 s)")
        print(table.groupby("kind")["valid"].agg(["sum", "count"]).T.to_string())
        columns = table.drop(columns=["kind", "valid", *(["seconds"] if mesher == "tetgen" else [])])
        print(columns.agg(["min", "median", "max"]).round(2).to_string())


def continuity(steps: int, run: Callable) -> None:
    """Walk from a lean man to a heavy woman, and at each stop change the shape, then the thickness, a little."""
    start, end = likely_shape("male", 1.85, 19), likely_shape("female", 1.58, 38)
    jobs = []
    for betas in np.linspace(start, end, steps):
        tissue, nudged = tissue_for(Body(load_model(), betas)), betas + 0.002 * (end - start)
        thicker = tissue.edited(thickness=1.002 * tissue["thickness"])
        jobs += [
            (shape, each, LayerSettings()) for shape, each in ((betas, tissue), (nudged, tissue), (betas, thicker))
        ]
    maps = np.reshape(run(colormap, jobs), (steps, 3, -1))
    for index, name in ((1, "0.2% of the way from one body to the other"), (2, "0.2% more thickness")):
        changes = [colormap_error(three[index], three[0]) for three in maps]
        print(f"colormap change for {name}: median {np.median(changes):.2f}%, largest {max(changes):.2f}%")


def accuracy(run: Callable) -> None:
    betas = likely_shape("female", 1.65, 28)
    meshes = {
        "refinement 1": LayerSettings(refinement=1, segments=2),
        "default": LayerSettings(),
        "1 segment": LayerSettings(deep_segments=1),
        "2 segments": LayerSettings(segments=2),
        "tetgen": LayerSettings("tetgen"),
    }
    body = Body(load_model(), betas)
    maps = run(colormap, [(betas, tissue_for(body), settings) for settings in meshes.values()])
    for (name, settings), values in zip(meshes.items(), maps, strict=True):
        layer = make_flesh(body, settings=settings).layer
        error = colormap_error(values, maps[0])
        print(f"{name:13}{len(layer.tets):8,} tets {layer.free_count:7,} free nodes, off by {error:4.1f}% (target 15)")


def edits() -> None:
    body, started = Body(load_model(), np.zeros(1)), time.process_time()
    flesh = make_flesh(body)
    print(f"the first body in a process, tissue included: {time.process_time() - started:.2f} s")
    for name, value, target in (("thickness", 0.07, 2), ("young_normal", 5000.0, 0.5)):
        started = time.process_time()
        flesh.with_tissue(flesh.tissue.edited("belly", **{name: value}))
        print(f"editing {name}: {time.process_time() - started:.3f} s (target {target}, with the solver's share)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["validity", "continuity", "accuracy", "edits"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--bodies", type=int, default=200)
    parser.add_argument("--cluster", help="a Dask scheduler's address")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    run = partial(map_jobs, cluster=options.cluster, workers=options.workers)
    if "edits" in options.only:
        edits()
    if "validity" in options.only:
        validity(options.bodies, run)
    if "continuity" in options.only:
        continuity(max(options.bodies // 20, 2), run)
    if "accuracy" in options.only:
        accuracy(run)


if __name__ == "__main__":
    main()
