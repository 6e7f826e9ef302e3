import re

import numpy as np
import pytest

from fleshfit.core.errors import FileError
from fleshfit.motion.bvh import read_bvh
from fleshfit.motion.loading import load_motion
from fuzzing import fuzz
from motion.bvh_writer import bvh_text

ARM = """HIERARCHY
ROOT upper arm
{
    OFFSET 0.0 0.0 0.0
    CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
    JOINT forearm
    {
        OFFSET 0.0 2.0 0.0
        CHANNELS 1 Zrotation
        End Site
        {
            OFFSET 1.5 0.0 0.0
        }
    }
}
MOTION
Frames: 2
Frame Time: 0.033333
0.0 0.0 0.0 0.0 0.0 0.0 0.0
1.0 2.0 3.0 90.0 90.0 0.0 90.0
"""
AS_SAVED = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "decimal commas": lambda text: text.replace(".", ","),
    "tabs and blank lines": lambda text: text.replace(" ", "\t").replace("\n", " \n\n"),
    "braces on the line": lambda text: re.sub(r"\n *\{", " {", text),
    "lower case": str.lower,
    "comment": lambda text: f"# take 3\n{text}",
    "count short by one": lambda text: text.replace("Frames: 2", "Frames: 1"),
}


def written(tmp_path, content):
    (tmp_path / "clip.bvh").write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / "clip.bvh"


@pytest.mark.parametrize("saved", AS_SAVED)
def test_an_arm_worked_by_hand(tmp_path, saved):
    bvh = read_bvh(written(tmp_path, AS_SAVED[saved](ARM)))
    assert [joint.name for joint in bvh.joints[:2]] == ["upper arm", "forearm"]
    assert bvh.frame_rate == 30
    # The elbow turns the forearm along Y; X then takes Y to Z, which the turn about Z leaves.
    np.testing.assert_allclose(bvh.world({2})[1][2], [[1.5, 2, 0], [1, 2, 6.5]], atol=1e-6)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("ply\n", "not a BVH file"),
        (ARM[:150], "cut off"),
        (ARM[:-12], "frame 2 has 5 values, not 7"),
        (ARM.replace("Frames: 2", "Frames: 900"), "should have 900 frames, but is cut off: it has 2"),
        (ARM.replace("Frames: 2", "Frames: 99999999999"), "the limit is 1,000,000"),
        (ARM.replace("Frames: 2", "Frames: 0"), "no frames"),
        (ARM.replace("0.033333", "0"), "0 frames a second"),
        (ARM.replace("0.033333", "30"), "0.0333333 frames a second"),
        (ARM.replace("3.0", "nan"), "frame 2 is 'nan'"),
        (ARM.replace("3.0", "-1.#IND"), "frame 2 is '-1.#IND'"),
        (ARM.replace("1 Zrotation", "2 Zrotation"), "CHANNELS of 'forearm'"),
        (ARM.replace("}\nMOTION", "MOTION"), "never closed"),
        ("HIERARCHY\nROOT a {" + "JOINT b {" * 5000 + "\nMOTION", "limit of 2,000 joints"),
        (ARM, "joints are: upper arm, forearm"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_file_gets_its_cause(tmp_path, body, content, cause):
    with pytest.raises(FileError, match=rf"clip\.bvh: .*{cause}"):
        load_motion(written(tmp_path, content), body)


@pytest.mark.parametrize(("source", "cause"), [("jog", "one of jump, run"), ("gone.bvh", "no such file")])
def test_something_else_gets_its_cause(body, source, cause):
    with pytest.raises(FileError, match=cause):
        load_motion(source, body)


@pytest.mark.filterwarnings("error")
def test_files_with_words_changed_give_a_finite_motion_or_are_refused(tmp_path, body, run):
    rng = np.random.default_rng(0)
    words = re.split(rb"(\s+)", bvh_text(body, run.trimmed(0, 0.1)).encode())
    junk = [
        b"",
        b"0",
        b"-1",
        b"1e11",
        b"1e39",
        b"inf",
        b"{",
        b"}",
        b"JOINT",
        b"\xff\x00",
        b"\n",
        b"Xscale",
        b"\xd9\xa3",
    ]
    outcomes = set()
    for _ in range(150):
        mutant = list(words)
        if rng.random() < 0.2:  # whole bones collapse, or grow
            mutant = re.sub(rb"OFFSET.*", lambda m: m[0] if rng.random() < 0.7 else b"OFFSET 0 0 0", b"".join(words))
            mutant = [mutant]
        for at in rng.integers(len(mutant), size=rng.integers(3) * (len(mutant) > 1)):
            mutant[at] = junk[rng.integers(len(junk))] if rng.random() < 0.6 else words[rng.integers(len(words))]
        content = b"".join(mutant)
        try:
            motion = load_motion(written(tmp_path, content[: rng.integers(len(content) * 8)]), body)
            assert all(np.isfinite(values).all() for values in motion.sample(motion.times(30)))
            outcomes.add("loaded")
        except FileError as error:
            assert "\n" not in str(error)
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}


def test_damaged_bytes_under_caps_on_memory_and_time(tmp_path, body, run):
    sample = written(tmp_path, bvh_text(body, run.trimmed(0, 0.1)))
    assert 0 < fuzz("fleshfit.motion.loading:load_motion", sample, 200) < 200
