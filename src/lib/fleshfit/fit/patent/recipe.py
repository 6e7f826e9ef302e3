"""The patent's fit, from a cloud and its triangulated joints to a body."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.util import find_spec

import numpy as np

from fleshfit.body.keypoints import Keypoints
from fleshfit.body.model import BodyModel
from fleshfit.core.errors import FleshfitError
from fleshfit.fit.patent.problem import PatentFit, Problem
from fleshfit.fit.patent.settings import BACKENDS, PatentSettings


def fit_patent(
    model: BodyModel,
    points: np.ndarray,
    keypoints: Keypoints,
    targets: Mapping[str, float] | None = None,
    settings: PatentSettings | None = None,
    backend: str = "kdtree",
) -> PatentFit:
    """Fit a cloud in metres, Y up, facing +Z; `targets` are tape measurements in SI units.

    With `backend="pytorch3d"`, unless that library can be imported here, the fit runs in its own environment.
    """
    if backend not in BACKENDS:
        raise FleshfitError(f"unknown backend '{backend}'; the choices are {', '.join(BACKENDS)}")
    problem = Problem(model, points, keypoints, dict(targets or {}), settings or PatentSettings())
    if backend == "pytorch3d" and find_spec("pytorch3d") is None:
        from fleshfit.fit.patent.worker import solve_in_environment

        return solve_in_environment(problem)
    from fleshfit.fit.patent.optimiser import solve

    return solve(problem, backend)
