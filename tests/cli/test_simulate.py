import json
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

from fleshfit.body.stored import Body, save_body
from fleshfit.cli import main
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import SimulationStopped
from fleshfit.pipeline.simulation_output import SimulationRecipe, simulate_into
from fleshfit.tissue.files import save_tissue
from fleshfit.tissue.parameters import uniform_tissue

LANDING = ("jump", "--start", "1.5", "--end", "1.7")


@pytest.fixture
def run(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, betas=(0.0,)):
        save_body("body.npz", Body(model, np.array(betas)))
        monkeypatch.setattr(sys, "argv", ["fleshfit", "simulate", "body.npz", *arguments, "--out", "out"])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, capsys.readouterr()

    return run


def test_it_writes_the_colormap_the_animation_and_the_report(run, model, tmp_path):
    status, printed = run(*LANDING, "--progress", "json")
    *progress, last = map(json.loads, printed.out.splitlines())
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert status == 0 and last == {"report": report}
    assert progress == [{"frame": done, "frames": 7} for done in range(1, 8)]
    assert report["simulated_seconds"] == pytest.approx(0.2) and report["solve_seconds"] > 0
    assert report["moving_tets"] >= 20_000 and report["inverted_tets_max"] == 0
    assert 5 < report["peak_displacement_mm"] < 80
    assert (tmp_path / "out/animation.glb").is_file()
    assert np.ptp(np.asarray(Image.open(tmp_path / "out/motion_variance.png"))[..., :3], axis=2).max() > 200
    mesh = trimesh.load(tmp_path / "out/motion_variance.ply", process=False)
    values = mesh.metadata["_ply_raw"]["vertex"]["data"]["motion_variance_mm"]
    assert len(values) == model.vertex_count and values.max() == pytest.approx(report["peak_motion_variance_mm"])


def test_given_tissue_and_loads_are_used_and_the_tissue_file_is_left_alone(run, tmp_path):
    tissue = tmp_path / "out/tissue_used.toml"
    save_tissue(tissue, uniform_tissue(5e4, 5e4, thickness=0.02))
    tissue.write_text(text := f"# my notes\n{tissue.read_text()}")
    (tmp_path / "loads.toml").write_text("[[belt]]\nheight = 1.05\ntightening = 0.03\n")
    status, _ = run(*LANDING, "--tissue", "out/tissue_used.toml", "--loads", "loads.toml", "--export", "none")
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert status == 0 and tissue.read_text() == text and report["animation"] == []
    assert report["pressed_nodes_max"] > 20 and 3 < report["peak_displacement_mm"] < 10
    assert report["peak_motion_variance_mm"] < 2


def test_it_warns_of_an_unusual_body_and_of_a_load_that_misses(run, tmp_path):
    (tmp_path / "loads.toml").write_text("[[sphere]]\npath = [5, 5, 5]\n")
    status, printed = run("jump", "--end", "0.04", "--loads", "loads.toml", "--export", "none", betas=(-6.0,))
    assert status == 0 and "reference" in printed.err and "nothing in loads.toml touched" in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["walk.bvh"], "walk.bvh: no such file"),
        (["run", "--start", "99"], "has nothing from 99"),
        (["run", "--export", "fbx"], "unknown export format 'fbx'"),
        (["run", "--fps", "0"], "frame_rate is 0"),
        (["run", "--tissue", "body.npz"], "body.npz: not text"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(run, tmp_path, arguments, message):
    status, printed = run(*arguments)
    assert status == 1 and message in printed.err and printed.err.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_a_stopped_run_keeps_its_frames(model, tmp_path):
    settings = SimulationSettings(max_iterations=3, max_cuts=0, tolerance=0.03)
    recipe = SimulationRecipe("jump", start=1.45, exports=("pc2",), simulation=settings)
    with pytest.raises(SimulationStopped):
        simulate_into(tmp_path, Body(model, np.zeros(1)), recipe)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["status"] == "failed" and f"at frame {report['frames']} " in report["reason"]
    assert (tmp_path / "animation.pc2").stat().st_size == 32 + report["frames"] * model.vertex_count * 12
    assert (tmp_path / "motion_variance.png").is_file()


def test_a_fits_report_is_never_replaced(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.json").write_text(text := '{"status": "ok", "method": "fast"}')
    status, printed = run("jump")
    assert status == 1 and "not a simulation's report" in printed.err
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == [text]
