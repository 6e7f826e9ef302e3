import numpy as np
import pytest
import smplx
import torch
import trimesh
from smplx.utils import Struct

from fleshfit.body.open_model import OPEN_MODEL_FILE
from fleshfit.body.stored import Body, load_body, save_body
from fleshfit.body.symmetry import FLIP_X, mirror_map
from fleshfit.core.archives import read_arrays, write_arrays
from fleshfit.core.errors import FileError
from fleshfit.core.surface import vertex_areas


def test_forward_pass_agrees_with_the_smplx_package(model):
    rng = np.random.default_rng(0)
    betas, pose, translation = rng.normal(size=(3, 10)), rng.normal(0, 0.5, (3, 24, 3)), rng.normal(size=(3, 3))
    arrays = Struct(
        v_template=model.template,
        f=model.faces,
        shapedirs=model.shape_dirs,
        posedirs=model.pose_dirs,
        J_regressor=model.joint_regressor,
        weights=model.skin_weights,
        kintree_table=np.array([model.parents, range(24)]),
    )
    theirs = smplx.SMPL("", data_struct=arrays)(
        *(torch.tensor(part).flatten(1).float() for part in (betas, pose[:, 1:], pose[:, 0], translation))
    )
    ours = model.shaped(betas).posed(pose, translation)
    assert np.abs(model.pose_dirs @ ours.skeleton.pose_features[0]).max() > 0.005
    np.testing.assert_allclose(ours.vertices, theirs.vertices.detach(), atol=5e-6)
    np.testing.assert_allclose(ours.joints, theirs.joints[:, :24].detach(), atol=5e-6)


def test_tensors_give_the_same_body_and_a_true_gradient(model, device):
    small, rng = model.truncated(5), np.random.default_rng(1)
    betas, pose, direction = rng.normal(size=5), rng.normal(0, 0.3, (22, 3)), rng.normal(size=(22, 3))
    tensor = torch.tensor(pose, device=device, requires_grad=True)
    vertices = small.to_torch(device=device).shaped(betas).posed(tensor).vertices
    np.testing.assert_allclose(vertices.detach().cpu(), small.shaped(betas).posed(pose).vertices, atol=1e-12)
    (vertices**2).sum().backward()
    ahead, behind = ((small.shaped(betas).posed(pose + h * direction).vertices ** 2).sum() for h in (1e-6, -1e-6))
    assert (tensor.grad.cpu().numpy() * direction).sum() == pytest.approx((ahead - behind) / 2e-6, rel=1e-6)


def test_the_open_model_is_small_closed_and_symmetric(model):
    assert OPEN_MODEL_FILE.stat().st_size < 10e6
    assert model.component_count >= 100
    mesh = trimesh.Trimesh(model.template, model.faces, process=False)
    assert mesh.is_volume and mesh.euler_number == 2
    np.testing.assert_allclose(model.template[mirror_map(model.template)] * FLIP_X, model.template, atol=2e-4)


def test_components_are_orthogonal_and_have_unit_variance(model):
    weighted = model.shape_dirs * np.sqrt(vertex_areas(model.template, model.faces))[:, None, None]
    np.testing.assert_allclose(_cosines(weighted.reshape(-1, model.component_count)), 0, atol=5e-3)
    women, men = model.shape_prior("female"), model.shape_prior("male")
    second_moment = (women.covariance + men.covariance) / 2 + np.outer(women.mean, women.mean)
    np.testing.assert_allclose(second_moment, np.eye(model.component_count), atol=1e-4)


def _cosines(columns):
    unit = columns / np.linalg.norm(columns, axis=0)
    return unit.T @ unit - np.eye(unit.shape[1])


def test_a_body_survives_its_file(model, tmp_path):
    rng = np.random.default_rng(2)
    offsets = rng.normal(0, 1e-3, model.template.shape)
    body = Body(model, rng.normal(size=10), rng.normal(size=(24, 3)), np.ones(3), offsets, np.eye(4) * 2, "male")
    save_body(tmp_path / "body.npz", body)
    loaded = load_body(tmp_path / "body.npz")
    np.testing.assert_array_equal(loaded.posed().vertices, body.posed().vertices)
    assert (loaded.sex, loaded.to_scan[0, 0]) == ("male", 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": "smpl-12345678"}, "made with body model smpl-12345678"),
        ({"betas": [0, np.nan]}, "not finite"),
        ({"betas": np.zeros(1000)}, "shape"),
        ({"offsets": np.zeros((5, 3))}, "shape"),
    ],
)
def test_a_bad_body_file_is_refused(model, tmp_path, change, cause):
    path = tmp_path / "body.npz"
    save_body(path, Body(model, np.zeros(3)))
    write_arrays(path, read_arrays(path) | change)
    with pytest.raises(FileError, match=cause):
        load_body(path)
