import igl
import numpy as np
import pytest

from fleshfit.flesh.layer.connectivity import connect_columns
from fleshfit.flesh.layer.mesh import tet_volumes
from fleshfit.flesh.layer.steering import opening_range


def box_columns(rng):
    """Columns of 1 to 4 segments under a unit square."""
    plane, faces = igl.triangulated_grid(6, 6)
    faces = faces if igl.doublearea(plane, faces).min() > 0 else faces[:, ::-1]
    count = len(plane)
    grid = connect_columns(faces, rng.integers(1, 5, count), np.zeros(count, bool), rng.random(count))
    return np.column_stack([plane, np.zeros(count)]), np.ascontiguousarray(faces), grid


@pytest.mark.parametrize("seed", range(5))
def test_any_numbers_of_segments_fill_a_box_face_to_face(seed):
    points, _, grid = box_columns(np.random.default_rng(seed))
    nodes = points[grid.column] - grid.depth[:, None] * [0, 0, 0.5]
    volumes = tet_volumes(nodes, grid.tets)
    assert volumes.min() > 0
    assert volumes.sum() == pytest.approx(0.5)
    # Elements that did not meet face to face would add boundary inside the box.
    assert igl.doublearea(nodes, igl.boundary_facets(grid.tets)[0]).sum() / 2 == pytest.approx(4)
    assert (grid.depth[: grid.free_count] < 1).all() and (grid.depth[grid.free_count :] == 1).all()


def test_opening_of_columns_that_run_to_one_point():
    points = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])
    bottoms = ([0, 0, -1] - points) / 2
    directions = bottoms / np.linalg.norm(bottoms, axis=1, keepdims=True)
    # Halfway to the apex a quarter of the area is left, and the slanted columns see 1/√2 of it.
    assert opening_range(points, np.array([[0, 1, 2]]), bottoms, directions)[0] == pytest.approx([0.25 / 2**0.5, 1])


@pytest.mark.parametrize("seed", range(5))
def test_open_prisms_are_valid_at_any_thickness(seed):
    rng = np.random.default_rng(seed)
    points, faces, _ = box_columns(rng)
    bottoms = rng.normal([0, 0, -0.5], 0.06, points.shape)
    is_open = opening_range(points, faces, bottoms, bottoms)[:, 0] > 0
    assert 10 < is_open.sum() < len(faces)
    grid = connect_columns(faces[is_open], rng.integers(1, 4, 36), np.zeros(36, bool), rng.random(36))
    for shares in rng.choice([0.01, 0.5, 1], (50, 36)):
        nodes = points[grid.column] + (grid.depth * shares[grid.column])[:, None] * bottoms[grid.column]
        assert tet_volumes(nodes, grid.tets).min() > 0
