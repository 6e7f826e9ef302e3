from dataclasses import replace

import numpy as np
import pytest

from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate_skin
from fleshfit.motion.loading import load_motion
from fleshfit.tissue.estimation.estimator import pose_problem
from fleshfit.tissue.estimation.misfit import Misfit
from fleshfit.tissue.estimation.observations import observe
from fleshfit.tissue.estimation.settings import EstimationSettings
from fleshfit.tissue.estimation.synthetic import as_scanned, simulated_sequence


@pytest.fixture(scope="module")
def misfit_of(hidden):
    def misfit(sequence, **changes):
        settings = EstimationSettings(**changes)
        return Misfit(observe(sequence, hidden.layer, settings, SimulationSettings()), settings)

    return misfit


def distance(misfit, other):
    return misfit.rms(misfit(other.observations.displacement).residual)


def test_unposing_recovers_the_simulated_displacement(body, hidden, misfit_of):
    motion, settings = load_motion("run", body.shaped).trimmed(0, 1), SimulationSettings(120)
    _, skin = simulate_skin(hidden.layer, hidden.material, motion, settings)
    found = misfit_of(simulated_sequence(body, hidden, motion, settings), cutoff_hz=48).observations
    expected = skin[::2, found.vertices]
    assert found.simulation.frame_rate == 60
    assert np.std(found.displacement + found.offsets - expected) < 0.01 * np.std(expected)


def test_a_static_offset_changes_nothing(sequence, misfit_of):
    offset = misfit_of(as_scanned(sequence, np.random.default_rng(0), noise=0, offset=0.01))
    assert distance(offset, misfit_of(sequence)) < 1e-6


def test_most_of_an_offset_that_follows_the_pose_is_left_out(sequence, misfit_of):
    bumpy = as_scanned(sequence, np.random.default_rng(0), noise=0, pose_offset=0.003)
    left, whole = (distance(misfit_of(bumpy, pose_modes=modes), misfit_of(sequence)) for modes in (4, 0))
    assert left < 0.4 * whole


def test_missing_and_wild_samples_are_set_aside(sequence, misfit_of):
    clean = misfit_of(sequence)
    vertices, seen = sequence.vertices.copy(), clean.observations.vertices
    vertices[40] = np.nan
    vertices[60] += 0.06
    vertices[:, seen[:5]] = np.nan
    vertices[50:57, seen[5:30]] = 0
    damaged = misfit_of(replace(sequence, vertices=vertices))
    assert not damaged.observations.trusted[[40, 60]].any() and not damaged.counts[:5].any()
    assert damaged.observations.set_aside < 0.06
    assert distance(damaged, clean) < 0.05 * clean.rms(clean.moving_part(clean.observations.displacement))


def test_the_misfit_has_the_gradient_that_it_claims(sequence, misfit_of):
    misfit = misfit_of(sequence)
    skin = misfit.observations.displacement * 0.5
    change = np.random.default_rng(0).normal(1, 1, skin.shape) * skin * 1e-3
    difference = (misfit(skin + change).value - misfit(skin - change).value) / 2
    assert np.vdot(misfit(skin).pulls, change) == pytest.approx(difference, rel=1e-3)


def test_skin_posed_from_the_model_is_refused(sequence, start):
    shaped, clip = sequence.body.shaped, sequence.clip[::3]
    bare = shaped.skinned(shaped.skeleton(clip.rotations, clip.translation)).vertices
    with pytest.raises(FleshfitError, match="only follows the poses"):
        pose_problem(replace(sequence, clip=clip, vertices=bare), start)


def test_bad_settings_are_named(sequence, misfit_of):
    with pytest.raises(FleshfitError, match="max_iterations"):
        EstimationSettings(max_iterations=2.5)
    with pytest.raises(FleshfitError, match="to compare"):
        misfit_of(sequence, settling_seconds=1.2)
