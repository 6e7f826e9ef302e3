from dataclasses import replace
from xml.etree import ElementTree

import meshio
import numpy as np
import pytest
import trimesh
from PIL import Image, ImageSequence

from fleshfit.core.errors import FleshfitError, WriteError
from fleshfit.pipeline.exports.animation import export_animation
from wobbling import FRAME_RATE, wobbling_frames


@pytest.fixture(scope="module")
def frames(model):
    return wobbling_frames(model.shaped(), 4)


@pytest.fixture(scope="module")
def lift(frames):
    return np.array([0, -frames[0].layer.body.vertices[:, 1].min(), 0])


def exported(folder, frames, formats, frame_rate=FRAME_RATE):
    with export_animation(folder, frames[0].layer.body, frame_rate, formats) as export:
        for frame in frames:
            export.add(frame)
    return export.paths


@pytest.fixture(scope="module")
def folder(tmp_path_factory, frames):
    folder = tmp_path_factory.mktemp("animation")
    assert exported(folder, frames, ["all"]) == sorted(folder.iterdir())
    return folder


def test_the_point_cache_and_its_mesh(folder, frames, lift, model):
    content = (folder / "animation.pc2").read_bytes()
    assert content[:12] == b"POINTCACHE2\0"
    assert np.frombuffer(content[12:32], "<i4")[[0, 1, 4]].tolist() == [1, model.vertex_count, 4]
    points = np.frombuffer(content[32:], "<f4").reshape(4, -1, 3)
    np.testing.assert_allclose(points, [frame.skin + lift for frame in frames], atol=1e-6)
    rest = meshio.read(folder / "rest.obj")
    np.testing.assert_allclose(rest.points, model.template + lift, atol=1e-6)
    np.testing.assert_array_equal(rest.cells_dict["triangle"], model.faces)


def test_meshio_reads_the_series(folder, frames, lift):
    entries = ElementTree.parse(folder / "animation.pvd").findall(".//DataSet")
    assert [float(entry.get("timestep")) for entry in entries] == [0, 0.1, 0.2, 0.3]
    grid, frame = meshio.read(folder / entries[2].get("file")), frames[2]
    np.testing.assert_allclose(grid.points, frame.nodes + lift, atol=1e-6)
    np.testing.assert_array_equal(grid.cells_dict["tetra"], frame.layer.tets)
    np.testing.assert_allclose(grid.point_data["displacement"], frame.node_displacement, atol=1e-8)
    tensors = grid.cell_data["stress"][0][:, [[0, 3, 5], [3, 1, 4], [5, 4, 2]]]
    np.testing.assert_allclose(tensors, frame.stress, rtol=1e-4, atol=1e-2)
    principal = np.linalg.eigvalsh(frame.stress)
    von_mises = np.sqrt(((principal - np.roll(principal, 1, axis=1)) ** 2).sum(axis=1) / 2)
    np.testing.assert_allclose(grid.cell_data["von_mises"][0], von_mises, rtol=1e-4, atol=1e-2)


def test_trimesh_reads_the_glb_with_its_colormap(folder, frames, lift, model):
    mesh = trimesh.load_scene(folder / "animation.glb", process=False).geometry["body"]
    np.testing.assert_allclose(mesh.vertices, model.template + lift, atol=1e-6)
    colours = mesh.visual.vertex_attributes["color"]
    rigid = frames[0].layer.skin_nodes < 0
    assert len(np.unique(colours[rigid], axis=0)) == 1 < len(np.unique(colours[~rigid], axis=0))


def test_the_glb_is_valid(folder, khronos_findings):
    assert khronos_findings(folder / "animation.glb") == []


def test_the_gif_plays_at_the_true_speed(tmp_path, frames):
    with Image.open(exported(tmp_path, frames[:3], ["gif"], frame_rate=30)[0]) as gif:
        pictures = [(picture.info["duration"], picture.convert("L")) for picture in ImageSequence.Iterator(gif)]
    assert [duration for duration, _ in pictures] == [30, 40, 30]
    assert all(0.1 < np.mean(np.asarray(picture) < 240) < 0.6 for _, picture in pictures)


def test_a_run_that_stopped_after_one_frame_is_kept(tmp_path, frames):
    assert len(exported(tmp_path, frames[:1], ["all"])) == 6


def test_a_shorter_run_replaces_a_longer_one_and_spares_other_files(tmp_path, frames):
    exported(tmp_path, frames[:2], ["vtu"])
    (tmp_path / "animation_vtu" / "frame_notes.vtu").write_text("mine")
    exported(tmp_path, frames[:1], ["vtu"])
    assert {path.name for path in (tmp_path / "animation_vtu").iterdir()} == {"frame_000000.vtu", "frame_notes.vtu"}


def test_a_failure_leaves_the_earlier_result_alone(tmp_path, frames):
    before = {path: path.read_bytes() for path in exported(tmp_path, frames[:2], ["pc2"])}
    with pytest.raises(AttributeError):
        exported(tmp_path, [frames[0], replace(frames[1], motion=None)], ["pc2"])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_bad_requests_are_refused_before_any_work(tmp_path, frames):
    with pytest.raises(FleshfitError, match="unknown export format 'fbx'; the choices are pc2"):
        exported(tmp_path, frames, ["GLB, fbx"])
    (tmp_path / "file").touch()
    with pytest.raises(WriteError, match="cannot be written"):
        exported(tmp_path / "file", frames, ["glb"])
