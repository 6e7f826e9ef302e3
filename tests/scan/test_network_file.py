import os
import shutil
import zipfile

import pytest

from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import sha256_of
from fleshfit.scan.network_file import FOLDER_VARIABLE, NETWORK_NAME, NETWORK_SHA256, network_path


@pytest.fixture
def weights(tmp_path, monkeypatch):
    """The real weights. After this, the cache is empty and pip can see nothing but the test's folder."""
    path = network_path()
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    monkeypatch.setenv("FLESHFIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return path


def write_wheel(folder, content):
    with zipfile.ZipFile(folder / "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl", "w") as wheel:
        wheel.writestr(f"mediapipe/modules/pose_landmark/{NETWORK_NAME}", content)
        wheel.writestr(
            "mediapipe-0.10.21.dist-info/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
        )
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0\n")


def test_pip_fetches_the_wheel_from_where_the_user_has_pointed_it(weights, tmp_path):
    write_wheel(tmp_path, weights.read_bytes())
    assert network_path() == tmp_path / "cache" / NETWORK_NAME
    assert sha256_of(tmp_path / "cache" / NETWORK_NAME) == NETWORK_SHA256


def test_without_an_index_the_message_gives_the_other_way(weights):
    with pytest.raises(FleshfitError, match="fleshfit setup --from FOLDER") as error:
        network_path()
    assert "\n" not in str(error.value)


def test_a_damaged_cache_is_mended_from_a_named_folder(weights, tmp_path, monkeypatch):
    shutil.copy(weights, tmp_path)
    network_path(tmp_path).write_bytes(b"damaged")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    assert sha256_of(network_path()) == NETWORK_SHA256


def test_other_weights_are_refused_and_not_kept(weights, tmp_path):
    with pytest.raises(FileError, match="holds neither"):
        network_path(tmp_path)
    write_wheel(tmp_path, weights.read_bytes()[:-1])
    with pytest.raises(FileError, match="SHA-256"):
        network_path(tmp_path)
    assert not (tmp_path / "cache").exists()
