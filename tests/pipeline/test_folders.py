from types import SimpleNamespace

import pytest

from fleshfit.core.errors import FileError
from fleshfit.fit.result import ScanFit
from fleshfit.pipeline.estimation_output import estimate_into
from fleshfit.pipeline.fit_output import read_report, write_fit


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_estimation_leaves_a_fit_s_folder_alone(tmp_path):
    write_fit(tmp_path, ScanFit("failed", "empty"))
    before = contents(tmp_path)
    with pytest.raises(FileError, match="not an estimation's report"):
        estimate_into(tmp_path, SimpleNamespace(name="ann", body=None))
    assert contents(tmp_path) == before


def test_a_fit_leaves_an_estimation_s_folder_alone(tmp_path):
    (tmp_path / "report.json").write_text('{"subject": "ann"}')
    (tmp_path / "body.npz").write_text("ann's")
    before = contents(tmp_path)
    with pytest.raises(FileError, match="not a fit's report"):
        write_fit(tmp_path, ScanFit("failed", "empty"))
    assert contents(tmp_path) == before


def test_a_fit_replaces_a_damaged_report(tmp_path):
    (tmp_path / "report.json").write_text('{"status": "o')
    write_fit(tmp_path, ScanFit("failed", "empty"))
    assert read_report(tmp_path)["reason"] == "empty"
