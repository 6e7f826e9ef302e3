"""Saving a search after every trial, so that an interrupted estimation goes on from there."""

import hashlib
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from fleshfit.core.archives import read_versioned, write_versioned
from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike
from fleshfit.tissue.estimation.problem import Problem
from fleshfit.tissue.estimation.search import Search

KIND, FORMAT_VERSION = "estimation checkpoint", 1


def fingerprint(problem: Problem) -> str:
    """Of all that defines the objective. When to stop is no part of it, so a finished search can be taken further."""
    observations, flesh = problem.misfit.observations, problem.flesh
    settings = replace(problem.settings, max_iterations=1, tolerance=0.0)
    digest = hashlib.sha256(repr((settings, observations.simulation, flesh.scaffold.settings)).encode())
    arrays = observations.displacement, observations.trusted, observations.motion.curve.c, flesh.layer.body.vertices
    for array in (*arrays, problem.centre):
        digest.update(np.ascontiguousarray(array, np.float32).data)
    return digest.hexdigest()[:16]


def save_search(path: PathLike, problem: Problem, search: Search) -> None:
    names = {"model": problem.flesh.layer.body.model.name, "fingerprint": fingerprint(problem)}
    write_versioned(path, KIND, FORMAT_VERSION, names | asdict(search))


def load_search(path: PathLike, problem: Problem) -> Search | None:
    """None if there is no such file. The work on another problem is refused, not overwritten."""
    if not Path(path).exists():
        return None
    names = [field.name for field in fields(Search)]
    stored = read_versioned(path, KIND, FORMAT_VERSION, ("fingerprint", *names))
    if str(stored["fingerprint"]) != fingerprint(problem):
        raise FileError(path, "is from another sequence or other settings; choose another --out, or add --restart")
    values: dict[str, Any] = {name: stored[name][()] for name in names}
    return replace(Search(**values), converged=False)
