import pytest

from fleshfit.motion.loading import load_motion


@pytest.fixture(scope="session")
def body(model):
    return model.shaped()


@pytest.fixture(scope="session")
def run(body):
    """One stride: every limb bends."""
    return load_motion("run", body).trimmed(0, 0.7)
