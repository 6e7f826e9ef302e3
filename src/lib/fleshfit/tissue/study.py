"""How well each method finds the tissue of bodies that it has not seen, where a made-up law gives the truth."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fleshfit.body.open_model import open_model
from fleshfit.core.surface import vertex_areas
from fleshfit.flesh.layer.build import Scaffold
from fleshfit.flesh.simulation import simulate
from fleshfit.flesh.variance import relative_error
from fleshfit.motion.loading import load_motion
from fleshfit.tissue.flesh import flesh_on
from fleshfit.tissue.interpolation import METHODS, Interpolator
from fleshfit.tissue.laws import LAWS, references_by
from fleshfit.tissue.parameters import Tissue
from fleshfit.tissue.sampling import farthest_shapes, random_people

_CANDIDATES = 500


class Excerpt(NamedTuple):
    """Part of a motion, short so that hundreds of simulations are affordable."""

    motion: str
    start: float
    end: float


LANDING = Excerpt("jumping_jacks", 1.3, 1.7)  # falling, landing and pushing off again


class Case(NamedTuple):
    law: str
    sampling: str
    references: int
    method: str


@dataclass(frozen=True)
class StudySettings:
    bodies: int = 30
    reference_counts: tuple[int, ...] = (4, 8, 16, 32)
    simulated_bodies: int = 30  # the first of `bodies`
    simulated_counts: tuple[int, ...] = (8, 32)
    simulated_samplings: tuple[str, ...] = ("greedy", "random")
    simulated_methods: tuple[str, ...] = METHODS
    seed: int = 7


class Trial(NamedTuple):
    """One body under one law: all that is simulated on one layer."""

    betas: np.ndarray
    truth: Tissue
    guesses: dict[Case, Tissue]


def colormaps[Key](
    betas: np.ndarray, tissues: Mapping[Key, Tissue], excerpt: Excerpt = LANDING
) -> dict[Key, np.ndarray]:
    """The motion variance of one body, in mm, with each of the tissues."""
    body = open_model().shaped(betas)
    scaffold, motion = Scaffold(body), load_motion(excerpt.motion, body).trimmed(excerpt.start, excerpt.end)
    fleshes = ((key, flesh_on(scaffold, tissue)) for key, tissue in tissues.items())
    return {key: simulate(flesh.layer, flesh.material, motion).motion_variance_mm for key, flesh in fleshes}


def colormap_error(colormap: np.ndarray, truth: np.ndarray) -> float:
    """In percent: the relative L2 distance, weighted by the template's areas so that two bodies can be compared."""
    return 100 * relative_error(colormap, truth, vertex_areas(open_model().template, open_model().faces))


def parameter_error(tissue: Tissue, truth: Tissue) -> float:
    """In percent: the RMS of the logarithm of the ratio, over all points and parameters."""
    return 100 * float(np.sqrt(np.mean(np.log(tissue.values / truth.values) ** 2)))


def held_out_study(
    settings: StudySettings, run: Callable[[Callable[[Trial], Any], Sequence[Trial]], Iterable[Any]] = map
) -> pd.DataFrame:
    """A row for each case and body. `run` maps a function over the trials, and may do so on many processes."""
    rng = np.random.default_rng(settings.seed)
    bodies, candidates = random_people(rng, settings.bodies), random_people(rng, _CANDIDATES)
    most = max(settings.reference_counts)
    shapes = {"greedy": farthest_shapes(candidates, most, min_distance=0), "random": candidates[:most]}
    rows: dict[tuple[Case, int], dict[str, float]] = {}
    trials: list[tuple[int, Trial]] = []
    for name, law in LAWS.items():
        references = {sampling: references_by(law, chosen) for sampling, chosen in shapes.items()}
        sets = {
            (sampling, count): Interpolator(references[sampling][:count])
            for sampling, count in itertools.product(shapes, settings.reference_counts)
        }
        for body, betas in enumerate(bodies):
            truth, guesses = law(betas), {}
            for ((sampling, count), interpolator), method in itertools.product(sets.items(), METHODS):
                case, guess = Case(name, sampling, count, method), interpolator.tissue(betas, method)
                rows[case, body] = {"parameter_error": parameter_error(guess, truth)}
                if method == "regression":
                    rows[case, body]["within_two_deviations"] = _coverage(interpolator, betas, truth)
                if _is_simulated(case, settings):
                    guesses[case] = guess
            if body < settings.simulated_bodies:
                trials.append((body, Trial(betas, truth, guesses)))
    for (body, _), errors in zip(trials, run(trial_errors, [trial for _, trial in trials]), strict=True):
        for case, error in errors.items():
            rows[case, body]["colormap_error"] = error
    return pd.DataFrame([{**case._asdict(), "body": body, **row} for (case, body), row in rows.items()])


def trial_errors(trial: Trial) -> dict[Case, float]:
    maps = colormaps(trial.betas, dict([("truth", trial.truth), *trial.guesses.items()]))
    return {case: colormap_error(maps[case], maps["truth"]) for case in trial.guesses}


def summary(study: pd.DataFrame, column: str) -> pd.DataFrame:
    """Means over the bodies, with a column for each method."""
    table = study.pivot_table(column, ["law", "sampling", "references"], "method")
    return table[[method for method in METHODS if method in table]]


def _is_simulated(case: Case, settings: StudySettings) -> bool:
    return (
        case.references in settings.simulated_counts
        and case.sampling in settings.simulated_samplings
        and case.method in settings.simulated_methods
    )


def _coverage(interpolator: Interpolator, betas: np.ndarray, truth: Tissue) -> float:
    """The percentage of the varying parameters whose truth lies within two predicted standard deviations."""
    values, deviations = interpolator.regression.predict(betas)
    varies = deviations > 1e-9
    return 100 * float(np.mean(np.abs(np.log(values / truth.values))[varies] < 2 * deviations[varies]))
