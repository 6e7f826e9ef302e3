"""The drop folder, through the very command that DVC runs."""

import csv
import html
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
import yaml

from dask_cluster import dask_cluster
from fleshfit.body.stored import load_body
from fleshfit.core.files import sha256_of

COMMAND = [sys.executable, "-m", "fleshfit.pipeline.lab"]
ODD_NAME = "=1+1 张 é & 'q' #2"
# FLESHFIT_KILLS=20 is the full trial.
KILLS = int(os.environ.get("FLESHFIT_KILLS", 2))


class Lab:
    def __init__(self, folder):
        self.folder, self.scans, self.results = folder, folder / "scans", folder / "results"

    def configure(self, **sections):
        sections["scans"] = {"seconds": 0.4} | sections.get("scans", {})
        (self.folder / "params.yaml").write_text(yaml.safe_dump(sections))

    def run(self, **options):
        return subprocess.run(COMMAND, cwd=self.folder, capture_output=True, text=True, **options)

    def changed_by_a_run(self):
        """The names of the files of single scans that a run writes."""
        before = {path: path.stat().st_mtime_ns for path in self.results.glob("*/**/*.*")}
        finished = self.run()
        assert finished.returncode == 0, finished.stderr
        after = {path: path.stat().st_mtime_ns for path in self.results.glob("*/**/*.*")}
        return {path.relative_to(self.results).as_posix() for path in after if after[path] != before.get(path)}

    def rows(self):
        return list(csv.DictReader((self.results / "measurements.csv").read_text("utf-8-sig").splitlines()))

    def contents(self):
        """A hash of every input and result, less the timings."""
        found = {}
        for path in (*self.scans.rglob("*.*"), *self.results.rglob("*.*")):
            if path.name == "report.json":
                report = json.loads(path.read_bytes())
                found[path] = {key: value for key, value in report.items() if "seconds" not in key}
            elif path.suffix != ".stamp" and path.is_file():
                found[path] = sha256_of(path)
        return found


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, root):
    lab = Lab(tmp_path_factory.mktemp("lab") / "project")
    shutil.copytree(root / "notebooks", lab.folder / "notebooks")
    lab.configure()
    (lab.scans / "visit 2").mkdir(parents=True)
    shutil.copy(root / "data/scans/woman_a_pose.ply", lab.scans / f"{ODD_NAME}.ply")
    shutil.copy(root / "data/scans/man_t_pose.ply", lab.scans / "ben.ply")
    (lab.scans / "visit 2/ben.ply").write_bytes((lab.scans / "ben.ply").read_bytes()[:9000])
    (lab.scans / "ben.jpg").write_bytes(b"a texture")
    (lab.scans / "measurements.csv").write_text(f'id;waist (cm);sex\n"{ODD_NAME}";82,5;F\nnobody;90;M\n', "utf-8")
    lab.output = lab.run()
    assert lab.output.returncode == 0, lab.output.stderr
    shutil.copytree(lab.folder, lab.folder.with_name("saved"))
    return lab


@pytest.fixture
def lab(first_run):
    shutil.rmtree(first_run.folder)
    shutil.copytree(first_run.folder.with_name("saved"), first_run.folder)
    return first_run


def test_every_scan_is_listed_with_the_bad_one_first(lab):
    bad, *good = lab.rows()
    assert (bad["id"], bad["status"], bad["height_cm"]) == ("visit 2_ben", "failed", "")
    assert "cut off" in bad["reason"] and "visit 2/ben.ply" in lab.output.stderr
    by_id = {row["id"]: row for row in good}
    assert float(by_id["ben"]["height_cm"]) == pytest.approx(174.7, abs=1)
    assert float(by_id[f"'{ODD_NAME}"]["waist_cm"]) == pytest.approx(82.5, abs=0.1)
    assert load_body(lab.results / ODD_NAME / "body.npz").sex == "female"
    assert "no scan is named 'nobody'" in lab.output.stderr


def test_pages_hold_the_results_and_names_stay_text(lab):
    sheet, page = ((lab.results / name).read_text("utf-8") for name in ("index.html", f"{ODD_NAME}/report.html"))
    for text in (sheet, page):
        assert ODD_NAME not in text and ODD_NAME in html.unescape(text)
    assert sheet.index("visit 2_ben") < sheet.index("%232/report.html")
    assert page.count("data:image/png") == 2 and "82.5" in page and "given" in page
    assert "cut off" in (lab.results / "visit 2_ben/report.html").read_text("utf-8")


def test_only_what_changed_or_was_deleted_runs_again(lab, root):
    def of_good_scans():
        return {name for name in lab.changed_by_a_run() if not name.startswith("visit 2_ben") and "stamp" not in name}

    assert of_good_scans() == set()
    (lab.results / "ben/report.html").unlink()
    assert of_good_scans() == {"ben/report.html"}
    lab.configure(simulation={"gravity": 0.0})
    changed = of_good_scans()
    assert {"ben/flesh/motion_variance.png", f"{ODD_NAME}/report.html"} <= changed
    assert not any(name.endswith("body.npz") for name in changed)
    shutil.copy(root / "data/scans/table4_man.ply", lab.scans / "ben.ply")
    assert {name.split("/")[0] for name in of_good_scans()} == {"ben"}
    assert float(next(row for row in lab.rows() if row["id"] == "ben")["height_cm"]) == pytest.approx(167.6, abs=1)


def test_a_killed_run_is_finished_by_the_next(lab):
    expected, rng = lab.contents(), random.Random(0)
    shutil.rmtree(lab.results / "ben")
    began = time.perf_counter()
    lab.run()
    seconds = time.perf_counter() - began
    for _ in range(KILLS):
        shutil.rmtree(lab.results / "ben")
        process = subprocess.Popen(COMMAND, cwd=lab.folder, stdout=subprocess.DEVNULL, start_new_session=True)
        with suppress(subprocess.TimeoutExpired):
            process.wait(rng.uniform(0.15, 1) * seconds)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert all(expected[path] == content for path, content in lab.contents().items() if ".partial" not in str(path))
        assert lab.run().returncode == 0
        assert lab.contents() == expected


def test_a_full_disk_damages_nothing_and_the_next_run_finishes(lab):
    expected = lab.contents()
    for name in ("ben/fit.ply", f"{ODD_NAME}/flesh/report.json"):
        (lab.results / name).unlink()
    left = {path: content for path, content in lab.contents().items() if path.parent != lab.results}
    cramped = lab.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)))
    assert cramped.returncode == 1 and "cannot be written" in cramped.stderr and "Traceback" not in cramped.stderr
    assert {path: content for path, content in lab.contents().items() if path.parent != lab.results} == left
    assert lab.run().returncode == 0
    assert lab.contents() == expected


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(lab, tmp_path):
    expected = lab.rows()
    shutil.rmtree(lab.results)
    with dask_cluster(tmp_path) as (address, workers):
        lab.configure(scans={"cluster": address})
        process = subprocess.Popen(COMMAND, cwd=lab.folder)
        while process.poll() is None and not any(lab.results.glob("*/body.npz")):
            time.sleep(0.05)
        workers[0].kill()
        assert process.wait(300) == 0
    for row, earlier in zip(lab.rows(), expected, strict=True):
        assert (row["id"], row["status"]) == (earlier["id"], earlier["status"])
        assert float(row["hip_cm"] or 0) == pytest.approx(float(earlier["hip_cm"] or 0), abs=0.1)
    assert len(list(lab.results.glob("*/report.html"))) == 3


def test_a_misspelt_setting_stops_the_run_before_it_touches_anything(lab):
    expected = lab.contents()
    lab.configure(simulation={"gravty": 0})
    stopped = lab.run()
    assert stopped.returncode == 1 and stopped.stderr.startswith("error: unknown setting gravty")
    assert lab.contents() == expected
