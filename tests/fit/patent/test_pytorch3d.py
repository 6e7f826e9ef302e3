"""Real PyTorch3D, in its own environment, against the k-d tree in this one."""

import os

import numpy as np
import pytest

from fleshfit.body.loading import load_model
from fleshfit.fit.patent.loss import PatentLoss
from fleshfit.fit.patent.recipe import fit_patent
from fleshfit.fit.patent.settings import PatentSettings
from fleshfit.fit.patent.worker import environment_python, run_in_environment, write_problem
from patent_problem import TARGETS, small_problem, terms_and_gradients, true_keypoints

pytestmark = pytest.mark.skipif(
    not environment_python().is_file() and not os.environ.get("FLESHFIT_REQUIRE_PYTORCH3D"),
    reason="needs PyTorch3D's environment: run `make pytorch3d`",
)

# It needs libigl. The main environment runs it, and leaves its result in the cache.
MAIN_ONLY = {"body.registration"}

IMPORTS = """
import importlib
for name in sys.argv[1:]:
    importlib.import_module("fleshfit." + name)
print(sys.version_info[:2])
"""

LOSS = """
import numpy as np
sys.path.append(sys.argv[1])
from fleshfit.fit.patent.loss import PatentLoss
from fleshfit.fit.patent.worker import read_problem
from patent_problem import terms_and_gradients
loss = PatentLoss(read_problem(sys.argv[2]), "pytorch3d")
assert "pytorch3d._C" in sys.modules
np.savez(sys.argv[3], loss.cloud.points, *terms_and_gradients(loss))
"""


def test_the_shared_modules_import_on_python_3_9(root):
    package = root / "src" / "lib" / "fleshfit"
    paths = [path for folder in ("core", "body", "measure", "fit/patent") for path in (package / folder).rglob("*.py")]
    names = {".".join(path.relative_to(package).with_suffix("").parts) for path in paths}
    assert {"fit.patent.loss", *MAIN_ONLY} <= names
    assert run_in_environment(IMPORTS, *sorted(names - MAIN_ONLY)).strip() == "(3, 9)"


def test_both_back_ends_give_the_same_sample_loss_and_gradient(model, root, tmp_path):
    problem = small_problem(model, points=2000)
    write_problem(tmp_path / "problem.npz", problem)
    run_in_environment(LOSS, root / "tests", tmp_path / "problem.npz", tmp_path / "theirs.npz")
    points, terms, gradients = np.load(tmp_path / "theirs.npz").values()
    loss = PatentLoss(problem, "kdtree")
    our_terms, our_gradients = terms_and_gradients(loss)
    np.testing.assert_array_equal(loss.cloud.points, points)
    np.testing.assert_allclose(our_terms, terms, rtol=1e-4)
    assert (np.linalg.norm(our_gradients - gradients, axis=1) < 1e-3 * np.linalg.norm(gradients, axis=1)).all()


def test_a_fit_on_a_users_model_goes_there_and_comes_back(smpl_files):
    model = load_model(smpl_files["smpl"])
    posed = model.shaped(np.ones(3)).posed(np.full((24, 3), 0.1))
    given = (
        posed.vertices,
        true_keypoints(model, posed.joints, posed.vertices),
        TARGETS,
        PatentSettings(iterations=4, points=300),
    )
    ours, theirs = (fit_patent(model, *given, backend) for backend in ("kdtree", "pytorch3d"))
    assert theirs.backend == "pytorch3d" and theirs.body.model is model
    np.testing.assert_allclose(theirs.history["total"], ours.history["total"], rtol=1e-2)
    np.testing.assert_allclose(theirs.body.posed().vertices, ours.body.posed().vertices, atol=1e-3)
