import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree
from typer.testing import CliRunner

from fit_scenes import DATA, plain_fit, truth
from fleshfit.body.keypoints import keypoint_map
from fleshfit.body.stored import load_body
from fleshfit.cli import app
from fleshfit.core.archives import read_arrays
from fleshfit.core.errors import FileError
from fleshfit.fit.known import Known
from fleshfit.fit.result import ScanFit
from fleshfit.measure.table import read_measurement_table
from fleshfit.pipeline.fit_batch import FitJob, folders_for, with_table
from fleshfit.pipeline.fit_output import write_fit, write_fit_table
from fleshfit.scan.openpose_json import BODY_25
from fleshfit.scan.study import RING


def run(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments])


def test_bad_files_get_a_line_each_and_the_good_one_its_results(tmp_path):
    good, empty, cut, out = tmp_path / "=1+1 王 $x$.ply", tmp_path / "empty.ply", tmp_path / "cut.ply", tmp_path / "out"
    shutil.copy(DATA / "scans" / "man_t_pose.ply", good)
    empty.touch()
    cut.write_bytes(good.read_bytes()[:9000])
    bad = [tmp_path / "missing.ply", empty, cut]
    result = run("fit", *bad, good, "--out", out, "--measure", "height=175cm", "--export", "obj", "--workers", 1)
    assert result.exit_code == 1
    for path, line, cause in zip(bad, result.stderr.splitlines(), ("no such file", "empty", "cut off"), strict=True):
        assert line.count(str(path)) == 1 and cause in line.split(": ", 2)[2]
        assert json.loads((out / path.stem / "report.json").read_text())["status"] == "failed"
    folder = out / good.stem
    names = {"body.npz", "body.obj", "fit.ply", "fit_offsets.ply", "preview.png", "report.json"}
    assert {path.name for path in folder.iterdir()} == names
    report = json.loads((folder / "report.json").read_bytes())
    assert (report["status"], report["marks"]["height_cm"]) == ("ok", "given")
    skin = trimesh.load(folder / "fit.ply", process=False)
    gaps = cKDTree(trimesh.load(good).vertices).query(skin.sample(2000))[0]
    assert np.median(gaps) * report["metres_per_unit"] < 0.006
    assert load_body(folder / "body.npz").offsets.any()
    (row,) = read_measurement_table(out / "measurements.csv").rows
    assert row.id == good.stem and row.values["height"] == pytest.approx(1.75, abs=1e-4)
    assert "\n'=1+1" in (out / "measurements.csv").read_text(encoding="utf-8-sig")


def test_openpose_s_joints_take_the_network_s_place(model, tmp_path, monkeypatch):
    scan, true, views = DATA / "scans" / "woman_seated.ply", truth("woman_seated"), tmp_path / "woman_seated"
    assert run("views", scan, "--out", tmp_path).exit_code == 0
    to_stage = read_arrays(views / "views.npz")["to_stage"] @ true["to_scan"]
    joints = keypoint_map(model, BODY_25).positions(true["joints"], true["vertices"])
    for view, pixels in enumerate(RING.project(trimesh.transform_points(joints, to_stage)), 1):
        person = {"pose_keypoints_2d": np.insert(pixels, 2, 0.9, axis=1).ravel().tolist()}
        (views / f"view_{view:02}_keypoints.json").write_text(json.dumps({"people": [person]}))
    monkeypatch.delattr("fleshfit.fit.fast.starts.find_joints")
    result = run("fit", scan, "--openpose", tmp_path, "--out", tmp_path / "out")
    assert result.exit_code == 0 and ": ok:" in result.stdout


def test_equal_stems_and_reserved_names_get_folders_of_their_own(tmp_path):
    scans = [
        tmp_path / name
        for name in ("a/x.ply", "b/x.obj", "c/X.ply", "measurements.csv.ply", ". .ply", "out/fit/fit.ply")
    ]
    folders = folders_for(scans, tmp_path / "out")
    assert [folder.name for folder in folders] == ["x", "x-2", "X-3", "measurements.csv-2", "scan", "fit-2"]


def test_a_later_run_keeps_another_scan_s_folder_and_reuses_its_own(tmp_path):
    first, second, out = tmp_path / "x.ply", tmp_path / "x.obj", tmp_path / "out"
    first.touch()
    write_fit(out / "x", ScanFit("failed", "empty"), first)
    assert folders_for([second], out) == [out / "x-2"]
    assert folders_for([second, first], out) == [out / "x-2", out / "x"]


def test_a_failed_refit_neither_loses_the_earlier_result_nor_lets_it_pass_as_current(model, tmp_path):
    write_fit(tmp_path / "x", plain_fit(model))
    body = (tmp_path / "x" / "body.npz").read_bytes()
    for _ in range(2):
        write_fit(tmp_path / "x", ScanFit("failed", "no such file"))
    write_fit_table(tmp_path)
    assert {path.name for path in (tmp_path / "x").iterdir()} == {"report.json", "earlier"}
    assert (tmp_path / "x" / "earlier" / "body.npz").read_bytes() == body
    assert json.loads((tmp_path / "x" / "earlier" / "report.json").read_text())["status"] == "ok"
    assert len((tmp_path / "measurements.csv").read_text().splitlines()) == 1


def test_a_lab_s_own_table_in_the_output_folder_is_copied_before_it_is_replaced(tmp_path):
    (tmp_path / "measurements.csv").write_text(own := "id,waist_cm\nx,80\n")
    for _ in range(2):
        run("fit", tmp_path / "x.ply", "--out", tmp_path)
    assert [path.read_text() for path in (tmp_path / "earlier").iterdir()] == [own]


def test_a_table_gives_each_scan_its_own_values_and_a_bad_row_stops_only_its_scan(tmp_path):
    jobs = [FitJob(tmp_path / f"{name}.ply", tmp_path / name, Known({"hip": 1.0})) for name in "abc"]
    (table := tmp_path / "known.csv").write_text("id,sex,waist_cm,hip_cm\na.ply,f,80,90\nb,m,800,\n")
    a, b, c = with_table(jobs, table)
    assert (a.known.measurements, a.known.sex, a.problem) == ({"waist": 0.8, "hip": 1.0}, "female", None)
    assert "line 3" in b.problem and c is jobs[2]
    with pytest.raises(FileError, match="no id"):
        with_table(jobs[2:], table)


def test_compare_uses_only_ok_fits_and_values_that_were_not_given(model, tmp_path):
    fit = plain_fit(model)
    fits = {
        name: replace(fit, measurements={**fit.measurements, "waist": 0.81 + at * 0.11})
        for at, name in enumerate("abc")
    }
    fits |= {"given": replace(fit, marks={**fit.marks, "waist": "given"}), "poor": replace(fit, status="poor")}
    for name, each in fits.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "report.json").write_text(json.dumps(each.report(), default=list))
    (tape := tmp_path / "tape.csv").write_text("id;waist (cm)\na;80,0\nb;90\nc;100\ngiven;70\npoor;70\nabsent;70\n")
    result = run("compare", tmp_path, tape, "--out", tmp_path / "agreement")
    (row,) = csv.DictReader(result.stdout.splitlines())
    assert [row[key] for key in ("people", "bias", "sd", "lower_limit", "upper_limit")] == [
        "3",
        "2.0",
        "1.0",
        "0.04",
        "3.96",
    ]
    assert result.exit_code == 0 and len(result.stderr.splitlines()) == 3
    assert (tmp_path / "agreement" / "agreement.png").stat().st_size > 1000
