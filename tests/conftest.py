import os
from pathlib import Path

import pytest

from fleshfit.body.loading import load_model
from smpl_layouts import write_official_layouts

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


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    return request.param


@pytest.fixture(scope="session")
def smpl_files(tmp_path_factory):
    """Paths of "smpl", "smplh" and "smplx" files with the official layouts, on another of Anny's meshes."""
    return write_official_layouts(tmp_path_factory.mktemp("models"))
