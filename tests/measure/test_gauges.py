"""Closed forms on simple solids."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull

from fleshfit.body.landmarks import SkinPoints
from fleshfit.measure.gauges import Cut, Line, Volume, edges_of
from fleshfit.measure.kernels import convex_hull

X, Y, Z = np.eye(3)


def points_at(*ids):
    return SkinPoints(np.array(ids)[:, None], np.ones((len(ids), 1)))


def read_cut(mesh, normal, along=None):
    """The cut halfway between the mesh's lowest and highest points in z."""
    vertices = np.vstack([mesh.vertices, mesh.bounds.mean(0)])
    return Cut.through(points_at(len(vertices) - 1), edges_of(mesh.faces), normal, along).read(vertices).value


@pytest.mark.parametrize("sides", [3, 8, 200])
def test_a_prism_has_its_polygons_perimeter(sides):
    prism = trimesh.creation.cylinder(0.15, 1.0, sections=sides)
    assert read_cut(prism, Z) == pytest.approx(2 * sides * 0.15 * np.sin(np.pi / sides), abs=1e-12)


def test_a_cone_cut_halfway_has_half_its_base():
    assert read_cut(trimesh.creation.cone(0.2, 1.0, sections=6), Z) == pytest.approx(6 * 0.2 / 2, abs=1e-12)


def test_a_slanted_cut_of_a_box():
    box, normal = trimesh.creation.box([0.3, 0.2, 2.0]), np.array([0, 0.6, 0.8])
    assert read_cut(box, normal) == pytest.approx(2 * (0.3 + 0.2 / 0.8), abs=1e-12)
    assert read_cut(box, normal, along=X) == pytest.approx(0.3, abs=1e-12)


def test_the_tape_bridges_the_gap_between_two_legs():
    leg = trimesh.creation.box([0.1, 0.1, 1.0])
    assert read_cut(leg + leg.copy().apply_translation([0.3, 0, 0]), Z) == pytest.approx(2 * (0.4 + 0.1), abs=1e-12)


def test_a_cut_through_a_ring_of_vertices():
    corners = np.array([X, Y, -X, -Y, Z, -Z])
    cut = Cut.through(points_at(0), edges_of(ConvexHull(corners).simplices), Z)
    assert cut.read(corners).value == pytest.approx(4 * np.sqrt(2), abs=1e-12)


def test_lines():
    vertices = np.array([[0.0, 0, 0], [3, 4, 0], [3, 4, 12]])
    assert Line(points_at(0, 1, 2), np.ones(3)).read(vertices).value == 17
    assert Line(points_at(0, 2), np.ones(3)).read(vertices).value == 13
    assert Line(points_at(2, 0), Y).read(vertices).value == 4


@pytest.mark.parametrize("is_open", [False, True])
def test_the_volume_of_a_box_far_from_the_origin(is_open):
    box = trimesh.creation.box([0.3, 0.2, 2.0]).apply_translation([5, -7, 3])
    faces = box.faces[box.face_normals[:, 2] < 0.5] if is_open else box.faces
    assert Volume.inside(faces, 8).read(np.array(box.vertices)).value == pytest.approx(0.12, abs=1e-12)


def test_hulls_of_points_with_ties_and_repeats_equal_scipys():
    rng = np.random.default_rng(0)
    for _ in range(300):
        points = rng.integers(0, 6, (40, 2)) + rng.choice([0, 1e-16, 1e-13, 0.3]) * rng.normal(size=(40, 2))
        corners = points[convex_hull(points)]
        perimeter = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1).sum()
        assert perimeter == pytest.approx(ConvexHull(points).area, abs=1e-8)
