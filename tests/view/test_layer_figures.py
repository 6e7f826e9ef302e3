import matplotlib.pyplot as plt
import numpy as np
import pytest

from fleshfit.flesh.specimens import cube
from fleshfit.view.layer_figures import section
from fleshfit.view.tissue_figures import colormap_figure


@pytest.mark.parametrize("axis", range(3))
def test_section_of_a_cube_tiles_its_square(axis):
    specimen = cube(0.05, 3)
    level = specimen.nodes[:, axis].min() + 0.021
    _, polygons = section(specimen, axis, level)
    assert polygons[..., axis] == pytest.approx(level)
    areas = np.linalg.norm(np.cross(polygons[:, 2] - polygons[:, 0], polygons[:, 3] - polygons[:, 1]), axis=1) / 2
    assert areas.sum() == pytest.approx(0.05**2)


def test_compared_colormaps_share_their_scale(model):
    panels = {str(value): (np.zeros(1), np.full(model.vertex_count, value)) for value in (1.0, 4.0)}
    figure = colormap_figure([panels])
    low, high = (ax.images[0].get_array().astype(int) for ax in figure.axes[:2])
    assert figure.axes[2].get_ylim() == (0, 4)
    assert (low[..., 2] - low[..., 0]).mean() > 0 > (high[..., 2] - high[..., 0]).mean()
    plt.close(figure)
