"""Fetching the public data in `public_data.yaml`. A file is kept only if its hash is the one listed."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import yaml

from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import atomic_path, sha256_of

CATALOGUE_FILE = Path(__file__).with_name("public_data.yaml")
GITHUB = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Entry:
    name: str  # its path under the public folder
    sha256: str
    terms: str
    address: str | None = None  # owner/repository/commit/path on GitHub
    joined_from: str | None = None  # a mesh with no address is put together from the STL files in this folder


def catalogue(groups: Sequence[str] | None = None) -> list[Entry]:
    """The entries whose first folder is among `groups` (default: all)."""
    entries = []
    for source in yaml.safe_load(CATALOGUE_FILE.read_text(encoding="utf-8")):
        for name, file in source["files"].items():
            address = f"{source['repository']}/{source['commit']}/{file['path']}" if "path" in file else None
            entries.append(Entry(name, file["sha256"], source["terms"], address, file.get("joined_from")))
    known = sorted({entry.name.split("/")[0] for entry in entries})
    if unknown := [group for group in groups or () if group not in known]:
        raise FleshfitError(f"unknown group '{unknown[0]}'; the choices are {', '.join(known)}")
    return [entry for entry in entries if entry.name.split("/")[0] in (groups or known)]


def fetch_all(entries: Sequence[Entry], folder: Path, source: str) -> Iterator[tuple[Entry, str | None]]:
    """Each entry with what went wrong, or None. `source` is a server laid out like GitHub's, or a public folder."""
    import requests

    if "://" not in source and not Path(source).is_dir():
        raise FileError(source, "no such folder")
    for entry in entries:
        try:
            _fetch(entry, folder, source)
        except (requests.ConnectionError, requests.Timeout) as error:
            raise FleshfitError(f"no answer from {source}; try again, or name a folder with --from") from error
        except (FleshfitError, requests.RequestException) as error:
            yield entry, str(error)
        else:
            yield entry, None


def _fetch(entry: Entry, folder: Path, source: str) -> None:
    target = folder / entry.name
    if target.exists():
        if not target.is_file() or sha256_of(target) != entry.sha256:
            raise FileError(target, "is not the catalogue's file; move it away to fetch that again")
        return
    content = _downloaded(entry, source) if entry.address and "://" in source else None
    with atomic_path(target) as scratch:
        if content is not None:
            scratch.write_bytes(content)
        elif "://" not in source and Path(source, entry.name).is_file():
            shutil.copyfile(Path(source, entry.name), scratch)
        elif entry.joined_from:
            scratch.write_bytes(_joined(folder / entry.joined_from))
        else:
            raise FileError(Path(source, entry.name), "no such file")
        if sha256_of(scratch) != entry.sha256:
            raise FleshfitError("its SHA-256 is not the catalogue's, so it was not kept")


def _downloaded(entry: Entry, server: str) -> bytes:
    import requests

    response = requests.get(f"{server.rstrip('/')}/{quote(str(entry.address))}", timeout=_TIMEOUT_SECONDS)
    response.raise_for_status()
    return response.content


def _joined(folder: Path) -> bytes:
    import trimesh

    parts = [trimesh.load_mesh(path) for path in sorted(folder.glob("*.stl"), key=lambda path: path.name)]
    if not parts:
        raise FileError(folder, "its parts are missing")
    return trimesh.exchange.ply.export_ply(trimesh.util.concatenate(parts))
