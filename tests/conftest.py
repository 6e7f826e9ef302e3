import os
from pathlib import Path

import pytest

from fleshfit.body.loading import load_model

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def public():
    """The folder of public scans, motions and ANSUR II. Tests that ask for it skip where it is absent."""
    folder = Path(os.environ.get("FLESHFIT_PUBLIC", ROOT / "public"))
    if not folder.is_dir():
        pytest.skip("needs the public data: see docs/public-data.md")
    return folder


@pytest.fixture(scope="session")
def model():
    return load_model()
