import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body, load_body
from fleshfit.cli import app
from fleshfit.core.errors import FileError
from fleshfit.core.surface import vertex_areas
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate
from fleshfit.flesh.variance import relative_error
from fleshfit.motion.loading import load_motion
from fleshfit.pipeline.estimation_output import estimate_into
from fleshfit.tissue.estimation.estimator import estimate_tissue, pose_problem
from fleshfit.tissue.estimation.search import advanced, started
from fleshfit.tissue.estimation.sequence import write_sequence
from fleshfit.tissue.estimation.settings import EstimationSettings
from fleshfit.tissue.estimation.synthetic import as_scanned, hidden_tissue, simulated_sequence
from fleshfit.tissue.files import load_tissue
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.references import load_references

BRIEF = EstimationSettings(tolerance=0.04)


@pytest.fixture(scope="module")
def scanned(sequence):
    return as_scanned(sequence, np.random.default_rng(1))


@pytest.fixture(scope="module")
def estimate(scanned, start):
    return estimate_tissue(pose_problem(scanned, start, BRIEF))


def test_the_estimate_predicts_another_motion(body, hidden, estimate):
    motion, flesh = load_motion("jump", body.shaped).trimmed(0.4, 2.2), estimate.problem.flesh
    truth, before, after = (
        simulate(each.layer, each.material, motion).motion_variance
        for each in (hidden, flesh, flesh.with_tissue(estimate.tissue))
    )
    areas = vertex_areas(body.shaped.vertices, body.model.faces)
    assert relative_error(before, truth, areas) > 0.3
    assert relative_error(after, truth, areas) < 0.15
    assert estimate.search.converged and not estimate.doubt and (np.diff(estimate.search.values) < 0).all()


def test_a_search_that_only_damping_stopped_is_doubted(estimate):
    stuck = advanced(estimate.problem, replace(started(estimate.problem), damping=1e9))
    assert stuck.converged and stuck.iterations == 0
    assert "stalled" in replace(estimate, search=stuck).doubt


def test_the_data_settle_stiffness_over_thickness_squared_best(estimate):
    shares = estimate.uncertainty.left_open()
    assert shares.loc["buttock"].idxmin() == "G/h²"
    assert shares.loc["buttock", "G/h²"] < 0.3 < 0.7 < shares.loc["wrist"].min()


def test_an_interrupted_run_resumes_to_the_same_tissue(scanned, start, estimate, tmp_path):
    def interrupt(search):
        if search.iterations == 2:
            raise KeyboardInterrupt

    file, told = tmp_path / "references.toml", []
    with pytest.raises(KeyboardInterrupt):
        estimate_into(tmp_path / "out", scanned, "Zoë", file, start, BRIEF, on_iteration=interrupt)
    assert not file.exists()
    for _ in range(2):
        estimate_into(
            tmp_path / "out", scanned, "Zoë", file, start, BRIEF, on_iteration=lambda s: told.append(s.iterations)
        )
    assert told == [*range(2, estimate.search.iterations + 1), estimate.search.iterations]
    (subject,) = load_references(file)
    for tissue in (subject.tissue, load_tissue(tmp_path / "out" / "tissue.toml")):
        np.testing.assert_allclose(tissue.values, estimate.tissue.values, rtol=1e-4)

    other = start.edited("belly", thickness=0.02)
    with pytest.raises(FileError, match="already has a subject named Zoë"):
        estimate_into(tmp_path / "elsewhere", scanned, "Zoë", file, other)
    with pytest.raises(FileError, match="--restart"):
        estimate_into(tmp_path / "out", scanned, "another", file, other)


def test_noise_alone_makes_no_reference(scanned, start, tmp_path):
    shaped, clip = scanned.body.shaped, scanned.clip[::2]
    bare = shaped.skinned(shaped.skeleton(clip.rotations, clip.translation)).vertices
    noisy = as_scanned(replace(scanned, clip=clip, vertices=bare), np.random.default_rng(0))
    report = estimate_into(tmp_path, noisy, None, tmp_path / "all.toml", start, EstimationSettings(max_iterations=1))
    assert report["status"] == "poor" and "explains 0%" in report["reason"]
    assert not (tmp_path / "all.toml").exists() and not (tmp_path / "reference.toml").exists()


def test_the_command_works_on_a_users_model(smpl_files, start, tmp_path):
    body, rng = Body(load_model(smpl_files["smplx"]), np.zeros(10)), np.random.default_rng(0)
    flesh, motion = make_flesh(body, hidden_tissue(start, rng)), load_motion("run", body.shaped).trimmed(0, 1)
    sequence = simulated_sequence(body, flesh, motion, SimulationSettings(60, 60))
    write_sequence(tmp_path / "ann.npz", as_scanned(sequence, rng))
    out, file = tmp_path / "out", tmp_path / "lab.toml"
    options = ["--out", out, "--references", file, "--model", smpl_files["smplx"], "--max-iterations", 1]
    result = CliRunner().invoke(app, ["estimate", *map(str, [tmp_path / "ann.npz", *options])], catch_exceptions=False)
    assert result.exit_code == 0 and "iteration 1" in result.stderr and "--max-iterations" in result.stderr
    report = json.loads((out / "report.json").read_text())
    assert report["residual_mm"] < 0.8 * report["starting_residual_mm"]
    assert [subject.name for subject in load_references(file)] == ["ann"]
    assert load_body(out / "body.npz").model.name == body.model.name
