import os
import pickle
import shutil

import numpy as np
import pytest
import smplx
import torch
from smplx.utils import Struct

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body, load_body, save_body
from fleshfit.body.transfer import correspondence
from fleshfit.core.errors import FileError
from fleshfit.core.surface import vertex_areas
from smpl_layouts import model_arrays, write_chumpy_pickle


def _their_vertices(kind, path, betas, pose):
    betas, pose = torch.tensor(betas[None]).float(), torch.tensor(pose[None]).float()
    joints = {"global_orient": pose[:, 0], "body_pose": pose[:, 1 : 24 if kind == "smpl" else 22].flatten(1)}
    if kind != "smpl":
        joints |= {"left_hand_pose": pose[:, -30:-15].flatten(1), "right_hand_pose": pose[:, -15:].flatten(1)}
    options = {"num_betas": betas.shape[1], "use_pca": False, "flat_hand_mean": True}
    if kind == "smplx":
        joints |= {"jaw_pose": pose[:, 22], "leye_pose": pose[:, 23], "reye_pose": pose[:, 24]}
        layer = smplx.SMPLX(str(path), **options)
    else:
        # The package cannot open the official pickles without chumpy, so it gets the arrays they were written from.
        kind_class = smplx.SMPL if kind == "smpl" else smplx.SMPLH
        layer = kind_class("", data_struct=Struct(**model_arrays(kind, betas.shape[1])), **options)
    return layer(betas=betas, **joints).vertices[0].detach()


@pytest.mark.parametrize(
    ("kind", "sizes", "betas"),
    [
        ("smpl", (6890, 13776, 24, 10), 10),
        ("smplh", (6890, 13776, 52, 16), 10),
        ("smplx", (10475, 20908, 55, 300), 300),
    ],
)
def test_official_layouts_agree_with_the_smplx_package(smpl_files, kind, sizes, betas):
    model = load_model(smpl_files[kind])
    assert (model.vertex_count, len(model.faces), model.joint_count, model.component_count) == sizes
    rng = np.random.default_rng(0)
    betas, pose = rng.normal(size=betas), rng.normal(0, 0.4, (model.joint_count, 3))
    theirs = _their_vertices(kind, smpl_files[kind], betas, pose)
    np.testing.assert_allclose(model.shaped(betas).posed(pose).vertices, theirs, atol=5e-6)


def test_every_container_gives_the_same_model(smpl_files, tmp_path):
    arrays = model_arrays("smpl", 10)
    write_chumpy_pickle(tmp_path / "select.pkl", arrays, select=True)
    np.savez_compressed(tmp_path / "arrays.npz", **arrays)
    for protocol in (2, 4, 5):
        columns_first = arrays | {"weights": np.asfortranarray(arrays["weights"])}
        (tmp_path / f"cleaned{protocol}.pkl").write_bytes(pickle.dumps(columns_first, protocol))
    expected = load_model(smpl_files["smpl"])
    for path in tmp_path.iterdir():
        model = load_model(path)
        assert model.name == expected.name
        np.testing.assert_array_equal(model.joint_regressor, arrays["J_regressor"])
        np.testing.assert_array_equal(model.skin_weights, arrays["weights"])


def test_expression_components_are_not_taken_for_shape(tmp_path):
    np.savez(tmp_path / "old.npz", **model_arrays("smplx", 20))
    assert load_model(tmp_path / "old.npz").component_count == 10


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "model.pkl").write_bytes(pickle.dumps({"v_template": MakesFolder()}))
    with pytest.raises(FileError, match="mkdir"):
        load_model(tmp_path / "model.pkl")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("key", "change", "cause"),
    [
        ("v_template", lambda v: v * 100, "metres"),
        ("v_template", lambda v: v[:, [0, 2, 1]], "Y up"),
        ("f", lambda f: f + 1, "do not exist"),
        ("posedirs", lambda p: p[:, :, :9], "posedirs"),
        ("weights", lambda w: w[:, :16], "16 joints"),
        ("kintree_table", lambda k: k[:, ::-1], "skeleton"),
    ],
)
def test_a_wrong_array_is_named(tmp_path, key, change, cause):
    arrays = model_arrays("smpl", 10)
    np.savez(tmp_path / "model.npz", **arrays | {key: change(arrays[key])})
    with pytest.raises(FileError, match=cause):
        load_model(tmp_path / "model.npz")


def test_a_body_finds_its_model_and_says_so_when_it_has_moved(smpl_files, tmp_path):
    copy = shutil.copy(smpl_files["smpl"], tmp_path / "mine.pkl")
    save_body(tmp_path / "body.npz", Body(load_model(copy), np.ones(10)))
    assert load_body(tmp_path / "body.npz").model.vertex_count == 6890
    copy.unlink()
    with pytest.raises(FileError, match="--model"):
        load_body(tmp_path / "body.npz")
    assert load_body(tmp_path / "body.npz", smpl_files["smpl"]).model.vertex_count == 6890


@pytest.mark.parametrize("kind", ["smpl", "smplx"])
def test_the_open_skin_is_carried_onto_another_mesh(smpl_files, model, kind):
    other = load_model(smpl_files[kind])
    link = correspondence(other)
    areas = vertex_areas(other.template, other.faces)
    round_trip = np.linalg.norm(link.to_model(link.from_model(other.template)) - other.template, axis=1)
    assert np.average(round_trip, weights=areas) < 1e-3
    # Both meshes are skinned from Anny's bones, so right correspondences give the same weights.
    assert np.average(np.abs(link.to_model(model.body_weights) - other.body_weights).max(1), weights=areas) < 0.1
    betas = np.array([1.5, -1, 1])
    vertices = other.shaped(betas).vertices
    open_vertices = model.shaped(link.open_betas(vertices)).vertices
    assert np.ptp(open_vertices[:, 1]) == pytest.approx(np.ptp(vertices[:, 1]), abs=0.006)
    np.testing.assert_allclose(link.model_betas(link.open_betas(vertices))[:3], betas, atol=0.05)
