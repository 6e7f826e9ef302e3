"""Robustness: every public clip, on a thin and a very heavy body, at the corners of the allowed tissue."""

import argparse
import itertools
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body
from fleshfit.core.jobs import map_jobs
from fleshfit.core.public import public_folder
from fleshfit.flesh.simulator import NoConvergence, Simulator
from fleshfit.motion.loading import load_motion
from fleshfit.motion.motion import Motion
from fleshfit.tissue.flesh import Flesh, make_flesh
from fleshfit.tissue.parameters import HIGH, LOW, uniform_tissue
from fleshfit.tissue.traits import likely_shape

BODIES = {"thin": ("male", 1.9, 15.0), "heavy": ("female", 1.6, 45.0)}
CORNERS = list(itertools.product(*zip(LOW.tolist(), HIGH.tolist(), strict=True)))
SETTLING_SECONDS = 2.0  # at most, after the clip


class Case(NamedTuple):
    clip: Path
    body: str
    corner: tuple[float, ...]
    seconds: float


@cache
def body_and_flesh(name: str) -> tuple[Body, Flesh]:
    body = Body(load_model(), likely_shape(*BODIES[name]))
    return body, make_flesh(body)


def most_violent(motion: Motion, body: Body, seconds: float) -> Motion:
    """The stretch round the hardest acceleration of any joint."""
    times = motion.times(120)
    accelerations = np.linalg.norm(np.diff(motion.skeleton(body.shaped, times).joints, 2, axis=0), axis=2)
    start = max(times[accelerations.max(axis=1).argmax()] - seconds / 2, 0)
    return motion.trimmed(start, start + seconds)


def run(case: Case) -> dict[str, Any]:
    body, flesh = body_and_flesh(case.body)
    flesh = flesh.with_tissue(uniform_tissue(*case.corner))
    motion = most_violent(load_motion(case.clip, body.shaped), body, case.seconds)
    row: dict[str, Any] = {"clip": case.clip.stem, "body": case.body, "corner": case.corner}
    try:
        simulator = Simulator(flesh.layer, flesh.material, motion)
        effort = simulator.effort
        while simulator.time < motion.duration + SETTLING_SECONDS * (effort.inverted_last > 0):
            simulator.step()
    except NoConvergence:
        return row | {"stopped": True}
    return row | {
        "stopped": False,
        "finite": bool(np.isfinite(simulator.motion_variance).all()),
        "inverted_max": effort.inverted_max,
        "inverted_lasting": effort.inverted_last,
        "cuts": effort.cuts,
        "seconds_a_second": effort.seconds / simulator.time,
    }


def main(corners: int, seconds: float, cluster: str | None, workers: int | None) -> None:
    pairs = itertools.product(BODIES, sorted((public_folder() / "motions").glob("*.bvh")))
    # Each body and clip takes the next corners in turn, so that a short run still visits them all.
    turns = itertools.cycle(CORNERS[13 * index % len(CORNERS)] for index in range(len(CORNERS)))
    cases = [Case(clip, body, next(turns), seconds) for body, clip in pairs for _ in range(corners)]
    table = pd.DataFrame(map_jobs(run, cases, cluster, workers, "Simulating"))
    print(table[table.stopped | (table.inverted_max > 0) | (table.cuts > 0)].to_string(index=False))
    print(f"{len(table)} runs. Target: none stopped, none with NaN, none with a lasting inverted element.")
    print(f"Stopped: {table.stopped.sum()}. With NaN: {table.finite.eq(False).sum()}.", end=" ")
    print(f"Lasting inversions: {(table.inverted_lasting > 0).sum()}. Passing ones: {(table.inverted_max > 0).sum()}.")
    print(f"Seconds a second: median {table.seconds_a_second.median():.1f}, worst {table.seconds_a_second.max():.1f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corners", type=int, default=len(CORNERS), help="for each body and clip")
    parser.add_argument("--seconds", type=float, default=np.inf, help="of each clip, round its most violent moment")
    parser.add_argument("--cluster", help="a Dask scheduler's address")
    parser.add_argument("--workers", type=int)
    main(**vars(parser.parse_args()))
