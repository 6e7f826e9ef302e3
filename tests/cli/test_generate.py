import sys

import pytest

from fleshfit.cli import main
from fleshfit.measure.table import read_measurement_table


@pytest.fixture
def fleshfit(monkeypatch, capsys, tmp_path):
    def run(command):
        monkeypatch.setattr(sys, "argv", ["fleshfit", *command.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


def heights(path):
    return {row.id: round(100 * row.values["height"], 1) for row in read_measurement_table(path).rows}


def test_generate_then_measure(fleshfit, tmp_path):
    assert fleshfit("generate --measure height=175 --measure weight=70kg --sex male --export ply --out out")[0] == 0
    first = (tmp_path / "out/body/body.ply").read_bytes()
    status, printed, errors = fleshfit("measure missing.npz out/body/body.npz")
    assert (status, errors) == (1, "error: missing.npz: no such file\n")
    assert "height 175.0 cm" in " ".join(printed.split())
    (tmp_path / "again.csv").write_text(fleshfit("measure out/body/body.npz --csv --picture tape.png")[1])
    assert (tmp_path / "tape.png").read_bytes().startswith(b"\x89PNG")
    assert fleshfit("generate --table again.csv --out again")[0] == 0
    before, after = (read_measurement_table(tmp_path / name / "measurements.csv").rows[0] for name in ("out", "again"))
    assert (after.id, after.sex) == ("body", "male")
    assert after.values == pytest.approx(before.values, rel=2e-4)
    fleshfit("generate --measure height=160cm --out out")
    assert (tmp_path / "out/body/body.ply").read_bytes() != first


def test_a_bad_row_is_named_and_the_rest_are_done(fleshfit, tmp_path):
    (tmp_path / "people.csv").write_text("id,height_cm\na,170\nb,tall\nc,900\nd,\ne,160\n")
    status, _, errors = fleshfit("generate --table people.csv --out out")
    assert status == 1
    assert [line.split(": ")[1] for line in errors.splitlines()] == [
        f"people.csv, line {line} ('{name}')" for line, name in ((3, "b"), (4, "c"), (5, "d"))
    ]
    assert heights(tmp_path / "out/measurements.csv") == {"a": 170, "c": pytest.approx(224, abs=1), "e": 160}
    assert (tmp_path / "out/measurements.csv").read_text().count("adjusted") == 1


def test_every_id_gets_a_folder_of_its_own_inside_the_output(fleshfit, tmp_path):
    ids = ["../up", "a/b", "a_b", "A_B", "=1+1", "李雷", "measurements.csv", "CON", "..", "x" * 300]
    (tmp_path / "people.csv").write_text("id,height_cm\n" + "".join(f"{each},170\n" for each in ids), "utf-8")
    assert fleshfit("generate --table people.csv --out out")[0] == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "people.csv"]
    assert len({path.parent.name.casefold() for path in tmp_path.glob("out/*/body.npz")}) == len(ids)
    assert list(heights(tmp_path / "out/measurements.csv")) == ids


def test_nothing_is_overwritten_that_cannot_be_made_again(fleshfit, tmp_path):
    (tmp_path / "measurements.csv").write_text("id,height_cm\nann,170\n")
    assert "would be overwritten" in fleshfit("generate --table measurements.csv --out .")[2]
    assert "would be overwritten" in fleshfit("generate --measure height=160cm --out .")[2]
    assert (tmp_path / "measurements.csv").read_text() == "id,height_cm\nann,170\n"
    fleshfit("generate --table measurements.csv --out out")
    fleshfit("generate --measure height=160cm --out out")
    assert heights(tmp_path / "out/measurements.csv") == {"ann": 170, "body": 160}
    (tmp_path / "out/body/report.json").write_text("{}")
    assert "results of a scan" in fleshfit("generate --measure height=150cm --out out")[2]


def test_an_unclear_request_writes_nothing(fleshfit, tmp_path):
    for arguments in ("", "--measure waist=60"):
        status, _, errors = fleshfit(f"generate {arguments} --out out")
        assert (status, len(errors.splitlines())) == (1, 1)
    assert not (tmp_path / "out").exists()
