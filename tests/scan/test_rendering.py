import numpy as np
import pytest
import trimesh

from fleshfit.scan.cameras import ring_cameras
from fleshfit.scan.reading import Scan
from fleshfit.scan.rendering import AMBIENT, GROUND, SKIN, render_views
from fleshfit.scan.sampling import surface_points

DIRECTIONS = np.random.default_rng(0).permutation(trimesh.creation.icosphere(6).vertices)[:32_000]


@pytest.mark.parametrize("normals", [None, DIRECTIONS, -DIRECTIONS], ids=["bare", "outward", "inward"])
def test_a_ball_has_the_outline_and_shading_of_the_closed_form(normals):
    image = render_views(0.4 * DIRECTIONS, normals, ring_cameras((1,), 3, 30), 256)[0, :, :, 0]
    slope = np.hypot(*(np.indices((256, 256)) - 127.5)) / 128 * np.tan(np.radians(15))
    incidence = 3 / 0.4 * np.sin(np.arctan(slope))  # its sine
    inside = incidence < 0.9
    assert (image[incidence > 1.08] == np.float32(GROUND)).all() and (image[inside] > 2 * GROUND).mean() > 0.995
    expected = SKIN[0] * (AMBIENT + (1 - AMBIENT) * np.sqrt(1 - incidence[inside] ** 2))
    assert abs(image[inside] - expected).mean() < 0.02


def test_pictures_and_projections_agree():
    centre, cameras = np.array([0.4, 0.3, 0.2]), ring_cameras()
    images = render_views(centre + 0.03 * DIRECTIONS[:2000], None, cameras)
    seen = [np.argwhere(image[..., 0] != np.float32(GROUND)).mean(axis=0)[::-1] + 0.5 for image in images]
    np.testing.assert_allclose(seen, cameras.project(centre[None])[:, 0], atol=0.5)


def test_points_behind_the_camera_or_far_aside_are_not_drawn():
    points = np.vstack([0.1 * DIRECTIONS[:99] + shift for shift in ([0, 0, 5], [1e9, 0, 0], [0, -1e9, 0])])
    assert (render_views(points, None, ring_cameras((1,)), 64) == np.float32(GROUND)).all()


def test_a_mesh_is_sampled_by_area():
    box = trimesh.creation.box([1, 2, 4])
    points, normals = surface_points(Scan(box.vertices, box.faces), 14_000)
    np.testing.assert_allclose(abs(normals).sum(axis=0), [8000, 4000, 2000], atol=4)
    np.testing.assert_allclose((points * normals).sum(axis=1), abs(normals) @ [0.5, 1, 2])
