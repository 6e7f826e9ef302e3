from pathlib import Path

import numpy as np
import pytest

from fleshfit.body.stored import load_body
from fleshfit.core.errors import FileError
from fleshfit.tissue.files import load_tissue, save_tissue
from fleshfit.tissue.parameters import uniform_tissue
from fleshfit.view.studio.store import Store, WouldReplace

START, THIN, THICK = (uniform_tissue(thickness=value) for value in (0.03, 0.01, 0.06))
MINE = Path("mine.toml")


def thickness_in(path):
    return round(load_tissue(path)["thickness"][0], 6)


@pytest.fixture
def store(subject):
    return Store(subject, START)


def test_it_replaces_unasked_only_what_it_wrote_itself(store):
    store.save(THIN, MINE)
    store.save(THICK, MINE)
    MINE.write_text(MINE.read_text() + "# my note\n")
    with pytest.raises(WouldReplace):
        store.save(THIN, MINE)
    assert thickness_in(MINE) == 0.06 and "my note" in MINE.read_text() and not store.is_saved(THIN)
    store.save(THIN, MINE, replace=True)
    assert thickness_in(MINE) == 0.01


def test_it_never_replaces_another_kind_of_file(store):
    MINE.write_text("[project]\n")
    with pytest.raises(FileError, match="no tissue file"):
        store.save(THIN, MINE, replace=True)
    assert MINE.read_text() == "[project]\n"


def test_edits_and_their_body_are_on_disk_until_saved(store, subject):
    store.keep(START)
    assert not list(Path().iterdir())
    store.keep(THIN)
    store.keep(THICK)
    assert thickness_in(store.rescue_file) == 0.06
    assert np.array_equal(load_body(store.body_file).betas, subject.body.betas)
    store.save(THICK, MINE)
    assert sorted(map(str, Path().iterdir())) == ["average.npz", "mine.toml"]


def test_an_earlier_sessions_files_are_left_alone(store, subject):
    store.keep(THIN)
    later = Store(subject, START)
    later.keep(THICK)
    assert later.body_file != store.body_file and thickness_in(later.rescue_file) == 0.06
    later.keep(START)
    assert thickness_in(store.rescue_file) == 0.01


def test_a_rescue_file_that_the_user_takes_over_stays(store):
    store.keep(THIN)
    save_tissue(changed := store.rescue_file, THICK)
    store.keep(THIN)
    store.save(THIN, chosen := store.rescue_file, replace=True)
    store.keep(THICK)
    assert (thickness_in(changed), thickness_in(chosen)) == (0.06, 0.01)


def test_edits_are_kept_in_the_cache_if_their_folder_cannot_be_written(subject, tmp_path, monkeypatch):
    monkeypatch.setenv("FLESHFIT_CACHE", str(tmp_path / "cache"))
    Path("file").touch()
    store = Store(subject, START, Path("file/tissue.toml"))
    with pytest.raises(FileError, match="cannot be written"):
        store.save(THIN, store.path)
    store.keep(THIN)
    assert store.rescue_file.is_relative_to(tmp_path / "cache") and thickness_in(store.rescue_file) == 0.01
