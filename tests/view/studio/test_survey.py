from dataclasses import replace
from pathlib import Path

import igl
import numpy as np
import pytest

from fleshfit.body.stored import save_body
from fleshfit.core.errors import FileError
from fleshfit.core.rotations import rotation_matrices
from fleshfit.view.studio.subject import stored_subject
from fleshfit.view.studio.survey import Survey


def test_a_scan_in_its_own_frame_and_the_tape_lie_on_the_posed_body(subject):
    rng, to_scan = np.random.default_rng(0), np.eye(4)
    to_scan[:3] = np.column_stack([1000 * rotation_matrices(rng.normal(size=3)), (300, -2000, 50)])
    body = replace(subject.body, pose=rng.normal(0, 0.2, (22, 3)), to_scan=to_scan)
    save_body("fitted.npz", body)
    np.save("scan.npy", body.posed().vertices @ to_scan[:3, :3].T + to_scan[:3, 3])
    survey = Survey.of(stored_subject(Path("fitted.npz"), scan=Path("scan.npy")))
    assert survey.distances.max() < 1e-6
    for name in ("waist", "thigh", "wrist"):
        line = survey.lines[name]
        assert igl.point_mesh_squared_distance(line, survey.vertices, survey.faces)[0].max() < 0.003**2
        around = 100 * np.linalg.norm(np.diff(line, axis=0), axis=1).sum()
        assert around == pytest.approx(float(survey.readings[name].split()[0]), rel=0.08)


def test_a_body_that_was_not_fitted_takes_no_scan(subject):
    save_body("made.npz", subject.body)
    with pytest.raises(FileError, match="not fitted to a scan"):
        stored_subject(Path("made.npz"), scan=Path("scan.ply"))
