from types import SimpleNamespace

import numpy as np
import pytest

from fleshfit.body.stored import Body, save_body
from fleshfit.core.errors import FileError
from fleshfit.fit.result import ScanFit
from fleshfit.pipeline.estimation_output import estimate_into
from fleshfit.pipeline.fit_batch import folders_for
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


def test_a_generated_body_is_replaced_by_neither_a_fit_nor_an_estimation(model, tmp_path):
    save_body(tmp_path / "ann" / "body.npz", Body(model, np.ones(3)))
    before = contents(tmp_path / "ann")
    assert folders_for([tmp_path / "ann.ply"], tmp_path) == [tmp_path / "ann-2"]
    with pytest.raises(FileError, match="not from a fit"):
        write_fit(tmp_path / "ann", ScanFit("failed", "empty"))
    with pytest.raises(FileError, match="not from an estimation"):
        estimate_into(tmp_path / "ann", SimpleNamespace(name="ann", body=None))
    assert contents(tmp_path / "ann") == before


def test_a_fit_that_was_killed_before_its_report_keeps_its_folder(model, tmp_path):
    save_body(tmp_path / "ann" / "body.npz", Body(model, np.ones(3), to_scan=np.eye(4)))
    assert folders_for([tmp_path / "ann.ply"], tmp_path) == [tmp_path / "ann"]
