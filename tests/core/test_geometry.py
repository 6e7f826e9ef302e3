import numpy as np
import torch
import trimesh
from scipy.spatial.transform import Rotation

from fleshfit.core.rotations import rotation_matrices
from fleshfit.core.surface import enclosed_volume, vertex_areas, vertex_normals


def test_rotations_equal_scipys_from_tiny_angles_to_several_turns():
    vectors = np.random.default_rng(0).normal(size=(200, 3)) * np.logspace(-10, 1, 200)[:, None]
    np.testing.assert_allclose(rotation_matrices(vectors), Rotation.from_rotvec(vectors).as_matrix(), atol=1e-12)


def test_rotations_have_the_right_gradient_at_zero():
    vectors = torch.tensor([[0, 0, 0], [0.3, -1, 2]], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(rotation_matrices, vectors)


def test_surface_measures_of_a_sphere():
    sphere = trimesh.creation.icosphere(4, radius=2)
    vertices, faces = np.array(sphere.vertices), np.array(sphere.faces)
    np.testing.assert_allclose(vertex_areas(vertices, faces).sum(), 16 * np.pi, rtol=3e-3)
    np.testing.assert_allclose(enclosed_volume(vertices + 5, faces), 32 * np.pi / 3, rtol=3e-3)
    np.testing.assert_allclose(vertex_normals(vertices, faces), vertices / 2, atol=1e-2)
