import igl
import numpy as np
import pytest

from fleshfit.core.surface import face_area_vectors
from fleshfit.flesh.specimens import cube
from fleshfit.view.studio.section import Cut, Section, clipped, sliced


def areas(patch, points):
    return face_area_vectors(patch.carry(points), patch.faces)


def test_a_cube_cut_across_its_diagonal_shows_a_regular_hexagon():
    block = cube(1.0, 3)
    heights = (block.nodes - (0, 0.5, 0)).sum(axis=1)
    face = sliced(block.tets, heights)
    assert np.linalg.norm(areas(face, block.nodes), axis=1).sum() == pytest.approx(3 * np.sqrt(3) / 4)
    assert np.allclose(face.carry(heights[:, None]), 0)


@pytest.mark.parametrize("seed", range(5))
def test_the_kept_surface_and_the_cut_face_close_up(seed):
    rng, block = np.random.default_rng(seed), cube(1.0, 3)
    normal = rng.normal(size=3)
    normal /= np.linalg.norm(normal)
    heights = (block.nodes - rng.uniform(-0.3, 0.3, 3) - (0, 0.5, 0)) @ normal
    lid = np.linalg.norm(areas(sliced(block.tets, heights), block.nodes), axis=1).sum()
    kept = areas(clipped(block.body.model.faces, heights), block.nodes).sum(axis=0)
    assert lid > 0.3
    assert kept == pytest.approx(-lid * normal)


def test_level_cuts_add_up_to_the_layers_volume(flesh):
    layer = flesh.layer
    edges = np.linspace(layer.nodes[:, 1].min(), layer.nodes[:, 1].max(), 61)
    faces = (sliced(layer.tets, layer.nodes[:, 1] - level) for level in (edges[1:] + edges[:-1]) / 2)
    total = sum(np.linalg.norm(areas(face, layer.nodes), axis=1).sum() for face in faces)
    assert total * (edges[1] - edges[0]) == pytest.approx(igl.volume(layer.nodes, layer.tets).sum(), rel=0.02)


def test_a_cut_that_misses_the_body_keeps_all_or_nothing(flesh):
    above, below = (Section.of(flesh.layer, Cut("level", position)) for position in (5, -5))
    assert len(above.skin.faces) == len(flesh.layer.body.model.faces) and len(above.face.faces) == 0
    assert len(below.skin.faces) == len(below.face.faces) == len(below.inner.faces) == 0
