import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from fleshfit.core.archives import read_arrays, read_versioned, write_arrays, write_versioned
from fleshfit.core.errors import FileError
from fleshfit.core.files import atomic_path, checked_file, scratch_folder, write_json


def test_an_interrupted_write_keeps_the_earlier_file(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(("content", "cause"), [(None, "no such file"), (b"", "empty"), (b"x" * 11, "limit")])
def test_unusable_files_are_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "scan.ply"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(FileError, match=f"scan.ply: .*{cause}"):
        checked_file(path, 10)


def test_a_file_that_may_not_be_read_is_named_with_the_cause(tmp_path, monkeypatch):
    def refuse(*_):  # permissions would not stop root, which runs CI
        raise PermissionError(13, "Permission denied")

    (tmp_path / "walk.bvh").write_text("HIERARCHY")
    with monkeypatch.context() as patch, pytest.raises(FileError, match=r"walk\.bvh: cannot be read: Permission"):
        patch.setattr(Path, "open", refuse)
        checked_file(tmp_path / "walk.bvh", 10)


def test_a_report_can_name_a_file_whose_name_is_not_unicode(tmp_path):
    write_json(tmp_path / "report.json", {"motion": os.fsdecode(b"caf\xe9")})
    assert json.loads((tmp_path / "report.json").read_bytes()) == {"motion": "caf?"}


def test_numpy_reads_our_archives_and_they_are_reproducible(tmp_path):
    for name in "ab":
        write_arrays(tmp_path / f"{name}.npz", {"values": np.arange(4.0), "name": "Zoë"})
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    assert np.load(tmp_path / "a.npz")["values"].tolist() == [0, 1, 2, 3]


def test_object_arrays_are_left_unread(tmp_path):
    np.savez(tmp_path / "a.npz", plain=[1], pickled=np.array([{"a": 1}]))
    assert list(read_arrays(tmp_path / "a.npz")) == ["plain"]


def test_a_header_that_claims_a_huge_array_is_refused(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 3)})
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("points.npy", header.getvalue())
    with pytest.raises(FileError, match="limit"):
        read_arrays(tmp_path / "a.npz")


def test_other_kinds_and_later_versions_are_refused(tmp_path):
    write_versioned(tmp_path / "a.npz", "body", 2, {})
    with pytest.raises(FileError, match="upgrade"):
        read_versioned(tmp_path / "a.npz", "body", 1)
    with pytest.raises(FileError, match="not a fleshfit layer"):
        read_versioned(tmp_path / "a.npz", "layer", 2)


def test_a_scratch_folder_clears_a_killed_run_s_and_spares_a_live_one_s(tmp_path):
    killed = "import os, sys, pathlib\nfrom fleshfit.core.files import scratch_folder\n"
    killed += "with scratch_folder(pathlib.Path(sys.argv[1])): os._exit(0)"
    subprocess.run([sys.executable, "-c", killed, tmp_path], check=True)
    assert list(tmp_path.iterdir())
    with scratch_folder(tmp_path) as live, scratch_folder(tmp_path):
        assert live.is_dir()
    assert not list(tmp_path.iterdir())
