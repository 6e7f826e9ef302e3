import numpy as np
from PIL import Image
from typer.testing import CliRunner

from fleshfit.body import smplx_check
from fleshfit.cli import app


def check(path, out):
    return CliRunner().invoke(app, ["check-model", str(path), "--out", str(out)])


def test_a_sound_file_passes_and_gets_its_picture(smpl_files, tmp_path):
    result = check(smpl_files["smpl"], tmp_path)
    assert result.exit_code == 0
    assert "6890 vertices, 24 joints, 10 components" in result.output
    with Image.open(tmp_path / "landmarks.png") as picture:
        assert np.asarray(picture.convert("L")).std() > 10


def test_a_forward_pass_that_differs_fails(smpl_files, tmp_path, monkeypatch):
    monkeypatch.setattr(smplx_check, "smplx_gaps", lambda model: np.array([0, 2 * smplx_check.TOLERANCE]))
    result = check(smpl_files["smpl"], tmp_path)
    assert result.exit_code == 1
    assert "differs from the smplx package" in str(result.exception)
