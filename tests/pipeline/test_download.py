import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from typer.testing import CliRunner

from fleshfit.cli import app
from fleshfit.core.errors import FleshfitError
from fleshfit.core.files import sha256_of
from fleshfit.pipeline.download import Entry, catalogue, fetch_all


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A web server on loopback for the folder `served`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "served").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def entry(name, content):
    return Entry(f"set/{name}", hashlib.sha256(content).hexdigest(), "terms", name)


def problems(entries, folder, source):
    return [problem for _, problem in fetch_all(entries, folder, str(source))]


def test_only_files_with_the_right_hash_are_kept(server, tmp_path):
    (tmp_path / "served/a b#.csv").write_bytes(b"right")
    (tmp_path / "served/changed").write_bytes(b"wrong")
    entries = [entry(name, b"right") for name in ("missing", "changed", "a b#.csv")]
    missing, changed, good = problems(entries, tmp_path / "public", server)
    assert "404" in missing
    assert "SHA-256" in changed
    assert good is None
    assert [path.name for path in (tmp_path / "public/set").iterdir()] == ["a b#.csv"]

    (tmp_path / "served/a b#.csv").unlink()
    assert problems(entries[2:], tmp_path / "public", server) == [None]
    assert problems(entries[2:], tmp_path / "copy", tmp_path / "public") == [None]
    (tmp_path / "copy/set/a b#.csv").write_bytes(b"edited")
    assert "move it away" in problems(entries[2:], tmp_path / "copy", tmp_path / "public")[0]
    assert (tmp_path / "copy/set/a b#.csv").read_bytes() == b"edited"


def test_groups():
    assert [each.name.split("/")[0] for each in catalogue(["ansur2"])] == ["ansur2"] * 2
    with pytest.raises(FleshfitError, match="choices are ansur2, motions"):
        catalogue(["ansur"])


def test_the_command_fetches_the_whole_catalogue_from_a_mirror(public, server, tmp_path):
    for each in (each for each in catalogue() if each.address):
        (tmp_path / "served" / each.address).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(public / each.name, tmp_path / "served" / each.address)
    result = CliRunner().invoke(app, ["download", "--from", server, "--out", str(tmp_path / "public")])
    assert result.exit_code == 0, result.output
    assert all(sha256_of(tmp_path / "public" / each.name) == sha256_of(public / each.name) for each in catalogue())
