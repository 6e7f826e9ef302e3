"""Getting BlazePose's weights (Google, Apache-2.0), which Google publishes inside one wheel of `mediapipe`.

Installing that wheel would force NumPy 1 and JAX on us, so pip only downloads it, from the user's own package index.
The same build is asked for on every platform, and no code from it is ever run.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike, atomic_path, cache_folder, checked_file, sha256_of

NETWORK_NAME = "pose_landmark_full.tflite"
NETWORK_SHA256 = "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"
FOLDER_VARIABLE = "FLESHFIT_POSE_NETWORK"
_MEMBER = f"mediapipe/modules/pose_landmark/{NETWORK_NAME}"
_WHEEL = "mediapipe==0.10.21 --platform manylinux_2_28_x86_64 --python-version 3.11 --implementation cp --abi cp311"
_MAX_BYTES = 100_000_000


def network_path(folder: PathLike | None = None) -> Path:
    """The checked weights in the user's cache, first copied from `folder` or else downloaded if they are not there."""
    cached = cache_folder() / NETWORK_NAME
    if cached.is_file() and sha256_of(cached) == NETWORK_SHA256:
        return cached
    if folder := folder or os.environ.get(FOLDER_VARIABLE):
        weights = _weights_in(Path(folder))
    else:
        with tempfile.TemporaryDirectory() as downloads:
            _download(Path(downloads))
            weights = _weights_in(Path(downloads))
    with atomic_path(cached) as scratch:
        scratch.write_bytes(weights)
    return cached


def _download(folder: Path) -> None:
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--no-input"]
    run = subprocess.run(
        [*command, *_WHEEL.split(), "--dest", folder], capture_output=True, text=True, errors="replace"
    )
    if run.returncode:
        cause = (run.stderr.strip().splitlines() or ["no message"])[-1]
        raise FleshfitError(
            f"pip could not download the pose network ({cause}); without a package index, put {NETWORK_NAME} "
            "or the wheel of mediapipe 0.10.21 in a folder and run: fleshfit setup --from FOLDER"
        )


def _weights_in(folder: Path) -> bytes:
    """From the file itself or from a wheel, in a folder or named directly."""
    sources = [folder] if folder.is_file() else [*folder.glob(NETWORK_NAME), *folder.glob("mediapipe-0.10.21-*.whl")]
    if not sources:
        raise FileError(folder, f"holds neither {NETWORK_NAME} nor a wheel of mediapipe 0.10.21")
    source = checked_file(sources[0], _MAX_BYTES)
    try:
        with zipfile.ZipFile(source).open(_MEMBER) if source.suffix == ".whl" else source.open("rb") as file:
            weights = file.read(_MAX_BYTES)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, OSError) as error:
        raise FileError(source, f"cut off, damaged or without the pose network ({error})") from error
    if hashlib.sha256(weights).hexdigest() != NETWORK_SHA256:
        raise FileError(source, f"not the expected pose network: its SHA-256 is not {NETWORK_SHA256}")
    return weights
