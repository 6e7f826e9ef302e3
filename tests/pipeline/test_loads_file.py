import numpy as np
import pytest

from fleshfit.core.errors import FileError
from fleshfit.pipeline.loads_file import load_loads, read_loads
from fuzzing import fuzz

SAMPLE = """\
[[belt]]
height = 1.0
tightening = 0.04

[[sphere]]
radius = 0.05
joint = "pelvis"
times = [0, 1]
path = [[0, 1, 0.3], [0, 1, 0.1]]

[[plane]]
path = [0, 0.5, 0]
normal = [0, 1, 0]
"""


def test_heights_in_the_file_are_above_the_floor(model, tmp_path):
    (path := tmp_path / "loads.toml").write_bytes(SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"))
    belt, sphere, plane = load_loads(path, model.shaped())
    floor = model.template[:, 1].min()
    assert belt.height == pytest.approx(floor + 1)
    np.testing.assert_allclose(sphere.point_at(0.5), [0, floor + 1, 0.2])
    np.testing.assert_allclose(plane.point_at(7), [0, floor + 0.5, 0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.04", "4", r"load 1 \(belt\): tightening is 4, and must be a length in metres"),
        ("0.04", "0,04", "cannot be read as TOML"),
        ("radius", "radios", "unknown setting radios"),
        ("[0, 1]\n", "[1, 0]\n", "times must rise"),
        ("[0, 0.5, 0]", "[0, nan, 0]", "path must hold numbers"),
        ("path = [0, 0.5, 0]", "", "lacks path"),
        ("pelvis", "tummy", "unknown joint 'tummy'"),
        ("[[plane]]", "[[wall]]", "'wall' is no load"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    (path := tmp_path / "loads.toml").write_text(SAMPLE.replace(old, new))
    with pytest.raises(FileError, match=message):
        read_loads(path)


def test_damaged_files_are_read_or_refused(tmp_path):
    (path := tmp_path / "loads.toml").write_text(SAMPLE)
    assert fuzz("fleshfit.pipeline.loads_file:read_loads", path, 300) > 100
