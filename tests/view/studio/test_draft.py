import numpy as np
import pytest

from fleshfit.tissue.control_points import POINT_NAMES
from fleshfit.tissue.parameters import HIGH, THICKNESS, uniform_tissue
from fleshfit.view.studio.draft import Draft


def test_a_drag_is_one_step_and_a_reset_can_be_undone():
    draft = Draft(start := uniform_tissue())
    for value in (4e3, 5e3, 6e3):
        draft.set("belly", "young_normal", value)
    draft.commit()
    dragged = draft.tissue
    draft.reset()
    draft.undo()
    assert draft.tissue is dragged
    draft.undo()
    assert draft.tissue is start and not draft.can_undo
    draft.redo()
    draft.set("calf", "poisson", 0.3)
    draft.commit()
    assert not draft.can_redo and np.array(POINT_NAMES)[draft.edited].tolist() == ["belly", "calf"]


def test_reset_goes_to_the_interpolated_values_not_the_opened_ones():
    draft = Draft(uniform_tissue(thickness=0.03), uniform_tissue(thickness=0.05))
    draft.reset("belly")
    assert draft.tissue["thickness"][POINT_NAMES.index("belly")] == 0.03
    assert draft.edited.sum() == len(POINT_NAMES) - 1


def test_values_stay_within_their_limits():
    draft = Draft(uniform_tissue())
    draft.set("belly", "thickness", 5.0)
    assert draft.tissue["thickness"].max() == pytest.approx(HIGH[THICKNESS])
