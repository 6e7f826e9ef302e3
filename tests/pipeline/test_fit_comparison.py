import json

import pytest

from fleshfit.pipeline.fit_comparison import compared


def test_an_id_that_suits_several_fits_is_set_beside_none_of_them(tmp_path):
    for folder, source, waist in (
        ("ann_scan", "ann/scan.ply", 70),
        ("bob_scan", "bob/scan.ply", 99),
        ("cy", "cy.obj", 81),
    ):
        report = {"method": "fast", "status": "ok", "source": source, "measurements": {"waist_cm": waist}}
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "report.json").write_text(json.dumps({**report, "marks": {"waist_cm": "observed"}}))
    (tape := tmp_path / "tape.csv").write_text("id,waist_cm\nscan.ply,70\ncy.obj,80\n")
    comparison = compared(tmp_path, tape)
    assert comparison.agreements[0].differences == pytest.approx([0.01])
    assert comparison.left_out == ["scan.ply (line 2): the id suits 2 fits"]
