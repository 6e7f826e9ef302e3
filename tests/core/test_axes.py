import pytest

from fleshfit.core.axes import axis_named
from fleshfit.core.errors import FleshfitError


@pytest.mark.parametrize(("name", "axis"), [("z", [0, 0, 1]), ("+Z", [0, 0, 1]), (" −y", [0, -1, 0])])
def test_an_axis_however_it_is_typed(name, axis):
    assert axis_named(name).tolist() == axis


@pytest.mark.parametrize("name", ["", "w", "--x", "xy"])
def test_other_names_are_refused(name):
    with pytest.raises(FleshfitError, match="unknown axis"):
        axis_named(name)
