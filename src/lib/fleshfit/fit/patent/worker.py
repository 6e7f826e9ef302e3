"""Handing a problem to PyTorch3D's own environment (Python 3.9), and taking the result back.

Both sides run this same source, and exchange plain arrays through a private temporary folder.
"""

from __future__ import annotations

import dataclasses
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import fleshfit
from fleshfit.body.keypoints import Keypoints
from fleshfit.body.model import BodyModel
from fleshfit.body.stored import Body
from fleshfit.body.transfer import correspondence
from fleshfit.core.archives import read_arrays
from fleshfit.core.arrays import to_numpy
from fleshfit.core.errors import FleshfitError
from fleshfit.fit.patent.problem import PatentFit, Problem
from fleshfit.fit.patent.settings import PatentSettings

ENVIRONMENT_VARIABLE = "FLESHFIT_PYTORCH3D"
_LIBRARY = Path(fleshfit.__file__).parents[1]
_MODEL_ARRAYS = ("template", "faces", "shape_dirs", "pose_dirs", "joint_regressor", "skin_weights")
_KEYPOINT_ARRAYS = ("positions", "confidence", "error", "view_count")
_BODY_ARRAYS = ("betas", "pose", "translation")


def environment_python() -> Path:
    """The Python of the environment in `FLESHFIT_PYTORCH3D`, or else of `.envs/pytorch3d` in the checkout."""
    folder = os.environ.get(ENVIRONMENT_VARIABLE) or _LIBRARY.parents[1] / ".envs" / "pytorch3d"
    return Path(folder) / "bin" / "python"


def run_in_environment(code: str, *arguments: str | Path) -> str:
    """Run Python code there, with fleshfit importable, and return what it prints."""
    if not (python := environment_python()).is_file():
        raise FleshfitError(
            f"PyTorch3D's environment is missing ({python}): run `make pytorch3d`, or set {ENVIRONMENT_VARIABLE}"
        )
    # Last on the path: if fleshfit is installed, its neighbours were built for another Python.
    start = f"import sys; sys.path.append(sys.argv.pop(1))\n{code}"
    run = subprocess.run(
        [python, "-I", "-c", start, _LIBRARY, *arguments], capture_output=True, text=True, errors="replace"
    )
    if run.returncode:
        cause = (run.stderr.strip().splitlines() or [f"exit status {run.returncode}"])[-1]
        raise FleshfitError(f"in PyTorch3D's environment: {cause}")
    return run.stdout


def solve_in_environment(problem: Problem) -> PatentFit:
    correspondence(problem.model)  # registering a user's model needs libraries that only this side has; it is cached
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_problem(folder / "problem.npz", problem)
        run_in_environment(f"from {__name__} import main; main()", folder / "problem.npz", folder / "result.npz")
        result = read_arrays(folder / "result.npz")
    body = Body(problem.model, result["betas"], result["pose"], result["translation"])
    return PatentFit(
        body, result["losses"], result["stages"], int(result["evaluations"]), float(result["seconds"]), "pytorch3d"
    )


def write_problem(path: Path, problem: Problem) -> None:
    model = problem.model
    description = {
        "model": {"name": model.name, "source": model.source},
        "parents": [int(parent) for parent in model.parents],
        "keypoints": problem.keypoints.names,
        "targets": {name: float(value) for name, value in problem.targets.items()},
        "settings": dataclasses.asdict(problem.settings),
    }
    arrays = {name: to_numpy(getattr(model, name)) for name in _MODEL_ARRAYS}
    arrays.update({name: getattr(problem.keypoints, name) for name in _KEYPOINT_ARRAYS})
    np.savez(path, allow_pickle=False, description=json.dumps(description), points=problem.points, **arrays)


def read_problem(path: Path) -> Problem:
    arrays = read_arrays(path)
    description = json.loads(str(arrays["description"]))
    parts: dict[str, Any] = {name: arrays[name] for name in _MODEL_ARRAYS}
    model = BodyModel(parents=tuple(description["parents"]), **description["model"], **parts)
    keypoints = Keypoints(tuple(description["keypoints"]), **{name: arrays[name] for name in _KEYPOINT_ARRAYS})  # type: ignore[arg-type]
    return Problem(
        model, arrays["points"], keypoints, description["targets"], PatentSettings(**description["settings"])
    )


def main() -> None:
    """The other side: arguments are the problem's file and the result's."""
    from fleshfit.fit.patent.optimiser import solve

    try:
        fit = solve(read_problem(Path(sys.argv[1])), "pytorch3d")
    except FleshfitError as error:
        sys.exit(str(error))
    body = {name: getattr(fit.body, name) for name in _BODY_ARRAYS}
    np.savez(
        sys.argv[2], losses=fit.losses, stages=fit.stages, evaluations=fit.evaluations, seconds=fit.seconds, **body
    )
