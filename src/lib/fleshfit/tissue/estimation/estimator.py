"""The whole estimation: from a problem to the tissue, how well it explains the sequence, and how sure it is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fleshfit.core.errors import FleshfitError
from fleshfit.core.files import PathLike
from fleshfit.flesh.layer.build import LayerSettings
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.tissue.estimation.checkpoint import load_search, save_search
from fleshfit.tissue.estimation.identifiability import Uncertainty
from fleshfit.tissue.estimation.observations import observe
from fleshfit.tissue.estimation.prior import prior_covariance
from fleshfit.tissue.estimation.problem import Problem
from fleshfit.tissue.estimation.search import Progress, Search, advanced, quietly, stalled, started
from fleshfit.tissue.estimation.sequence import RegisteredSequence
from fleshfit.tissue.estimation.settings import EstimationSettings
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.parameters import Tissue

LEAST_MOVEMENT = 5e-5  # m, RMS
LEAST_EXPLAINED = 0.3


@dataclass(frozen=True, eq=False)
class Estimate:
    problem: Problem
    search: Search
    uncertainty: Uncertainty
    observed: np.ndarray  # (frames, observed vertices, 3): the part of the skin's displacement that is compared
    residual: np.ndarray  # the same of the simulation, less that

    @property
    def tissue(self) -> Tissue:
        return self.problem.tissue(self.search.path[-1])

    @property
    def explained(self) -> float:
        """The share of the observed variance, noise included, that the simulation accounts for."""
        return 1 - (self.problem.misfit.rms(self.residual) / self.problem.misfit.rms(self.observed)) ** 2

    @property
    def doubt(self) -> str:
        """Why this tissue should not become a reference, or nothing."""
        if stalled(self.problem, self.search):
            return "the search stalled far from a good fit; a longer or cleaner sequence may help"
        if self.explained >= LEAST_EXPLAINED:
            return ""
        return (
            f"the flesh explains {max(self.explained, 0):.0%} of the skin's movement, and {LEAST_EXPLAINED:.0%} is "
            "needed; the motion is too gentle for the registration's noise, or the poses are inaccurate"
        )

    def report(self) -> dict[str, Any]:
        misfit, observations = self.problem.misfit, self.problem.misfit.observations
        report = {
            "status": "poor" if self.doubt else "ok",
            "reason": self.doubt,
            "iterations": self.search.iterations,
            "converged": self.search.converged,
            "sequence_seconds": observations.motion.duration,
            "samples_set_aside_percent": 100 * observations.set_aside,
            "static_offset_mm": 1e3 * np.average((observations.offsets**2).sum(1), weights=observations.areas) ** 0.5,
            "observed_movement_mm": 1e3 * misfit.rms(self.observed),
            "starting_residual_mm": 1e3 * self.search.residuals[0],
            "residual_mm": 1e3 * self.search.residuals[-1],
            "explained_percent": 100 * self.explained,
            "determined_parameters": self.uncertainty.determined,
        }
        if not self.search.converged:
            report["search_warning"] = "the search was still gaining; run it again with a higher --max-iterations"
        return report


def pose_problem(
    sequence: RegisteredSequence,
    start: Tissue | None = None,
    settings: EstimationSettings | None = None,
    simulation: SimulationSettings | None = None,
    layer: LayerSettings | None = None,
) -> Problem:
    """`start` is the prior's centre: by default the tissue that the shipped references suggest for this body."""
    if layer is not None and layer.mesher != "columns":
        raise FleshfitError("estimation needs the mesher 'columns': a layer that is meshed anew has no derivative")
    flesh, settings = make_flesh(sequence.body, start, layer), settings or EstimationSettings()
    observations = observe(sequence, flesh.layer, settings, simulation or SimulationSettings())
    problem = Problem.of(flesh, observations, settings)
    if problem.misfit.rms(problem.misfit.moving_part(observations.displacement)) < LEAST_MOVEMENT:
        raise FleshfitError(
            f"in {sequence.name} the skin only follows the poses; "
            "the vertices must be registered to scans of moving flesh, not posed from the body model"
        )
    return problem


def estimate_tissue(
    problem: Problem,
    checkpoint: PathLike | None = None,
    progress: Progress = quietly,
    on_iteration: Callable[[Search], object] = lambda search: None,
) -> Estimate:
    """With a `checkpoint` file, the search goes on from where that was last written, to the very same result."""
    search = (load_search(checkpoint, problem) if checkpoint else None) or started(problem, progress)
    told = -1
    while True:
        if checkpoint:
            save_search(checkpoint, problem, search)
        if search.iterations > told:
            told = search.iterations
            on_iteration(search)
        if search.converged or search.iterations >= problem.settings.max_iterations:
            return concluded(problem, search, progress)
        search = advanced(problem, search, progress)


def concluded(problem: Problem, search: Search, progress: Progress = quietly) -> Estimate:
    """The estimate where the search stands, with its uncertainty."""
    trial = problem.trial(search.path[-1], partial(progress, "simulating"))
    information = problem.information(problem.overlaps(trial, partial(progress, "uncertainty")), search.weights)
    posterior = np.linalg.inv(information + problem.precision)
    uncertainty = Uncertainty(prior_covariance(problem.settings.prior_width), posterior)
    observed = problem.misfit.moving_part(problem.misfit.observations.displacement)
    return Estimate(problem, search, uncertainty, observed, trial.match.residual)
