import igl
import numpy as np
import trimesh
from scipy.spatial import cKDTree

from fleshfit.fit.capture.cloud import Cloud
from fleshfit.fit.fast.fine import contact
from fleshfit.fit.fast.matching import nearest_pairs
from fleshfit.fit.fast.puppet import puppet_of


def oriented(points, normals, outward=True):
    return Cloud(points, normals, np.ones(len(points)), np.full(len(points), outward))


def test_pairs_are_those_of_a_six_dimensional_tree():
    rng = np.random.default_rng(0)
    points, nodes, *normals = rng.normal(size=(4, 700, 3))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    ours = nearest_pairs(oriented(points, normals[0]), nodes, normals[1], 0.8)
    sides = [np.hstack([at, 0.8 / np.sqrt(2) * facing]) for at, facing in zip((points, nodes), normals, strict=False)]
    for found, (asking, asked) in zip(ours, (sides, sides[::-1]), strict=False):
        np.testing.assert_allclose(np.linalg.norm(asking - asked[found], axis=1), cKDTree(asked).query(asking)[0], 2e-3)


def test_a_point_passes_over_nearer_skin_that_faces_away_unless_its_side_is_unknown():
    nodes, normals = np.array([[0.002, 0, 0], [-0.02, 0, 0]]), np.array([[-1.0, 0, 0], [1, 0, 0]])
    point, facing = np.zeros((1, 3)), normals[1:]
    assert nearest_pairs(oriented(point, facing), nodes, normals, 0.04)[0] == 1
    assert nearest_pairs(oriented(point, facing, outward=False), nodes, normals, 0.04)[0] == 0


def test_walking_finds_libigls_distances_and_never_less(model):
    mesh = trimesh.Trimesh(model.template, model.faces, process=False)
    points, faces = trimesh.sample.sample_surface(mesh, 4000, seed=0)
    heights = np.random.default_rng(0).normal(0, 0.002, 4000)
    points = np.asarray(points) + heights[:, None] * mesh.face_normals[faces]
    touch = contact(puppet_of(model), oriented(points, mesh.face_normals[faces]), model.template)
    exact = np.sqrt(igl.point_mesh_squared_distance(points, model.template, model.faces.astype(np.int64))[0])
    assert (touch.distances > exact - 1e-7).all()
    assert np.mean(touch.distances < exact + 2e-4) > 0.95
    assert np.mean(np.sign(touch.feet.heights) == np.sign(heights)) > 0.95
