import pytest

from fleshfit.motion.loading import load_motion
from fleshfit.tissue.flesh import make_flesh
from fleshfit.view.studio.subject import measured_subject


@pytest.fixture(scope="session")
def subject():
    return measured_subject({}, "female")


@pytest.fixture(scope="session")
def flesh(subject):
    return make_flesh(subject.body)


@pytest.fixture(scope="session")
def stride(subject):
    """Eight frames of running."""
    return load_motion("run", subject.body.shaped).trimmed(1.0, 1.0 + 8 / 30)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
