import csv

import pytest

from fleshfit.core.errors import FileError
from fleshfit.core.tables import MAX_TABLE_ROWS
from fleshfit.measure.table import read_measurement_table, write_measurement_table
from fuzzing import fuzz

CLEAN = "id,sex,height_cm,chest_mm,mass_kg\nAnna,female,167.5,1010.5,61.5\nBjörn,,181,,80\n"


def read(tmp_path, content, **options):
    path = tmp_path / "people.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_measurement_table(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").replace(",", "\t"),
        CLEAN.replace("\n", "\r\n").replace(",", "\t").encode("utf-16"),
        "sep=;\nStudy 7; heights\n\nName;Gender;Stature (cm);Bust [mm];Weight kg;\n"
        "Anna;F;167,5;1.010,5;61,5\nBjörn;;181;-;80\n;;;\n",
        'ID, Sex, Height, Chest, Weight\n,,cm,mm,kg\n Anna , f, 167.5, "1,010.5", 61.5\nBjörn, n/a, 181, NaN, 80\n',
        "id,sex,height,chest,weight\nAnna,w,1.675,101.05 cm,61.5kg\nBjo\u0308rn,,1.81,,80 kg\nTotal,,3.485,,141.5\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    anna, bjorn = read(tmp_path, content).rows
    assert (anna.id, anna.sex, bjorn.id, bjorn.sex) == ("Anna", "female", "Björn", None)
    assert anna.values == pytest.approx({"height": 1.675, "chest": 1.0105, "mass": 61.5})
    assert bjorn.values == pytest.approx({"height": 1.81, "mass": 80})


def test_a_column_settles_the_unit_that_one_of_its_values_leaves_open(tmp_path):
    assert read(tmp_path, "waist\n60\n85\n92\n").rows[0].values == {"waist": 0.6}
    assert read(tmp_path, "waist\n60\n33\n36\n").rows[0].values == {"waist": 1.524}
    assert read(tmp_path, "waist\n60\n", unit="cm").rows[0].values == {"waist": 0.6}


def test_a_bad_row_is_named_and_the_rest_are_read(tmp_path):
    table = read(tmp_path, "id,sex,height_cm,age\na,m,tall\nb,2,170\nc,f,170,30,5\nd,f,160,30\nd,f,161\n")
    causes = ["'tall' is not a positive number", "sex '2'", "more cells", None, "line 5 has the same id"]
    for line, (row, cause) in enumerate(zip(table.rows, causes, strict=True), 2):
        assert row.line == line
        assert cause in row.problem if cause else row.problem is None
    assert table.ignored == ["age"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,weight\na,80\nb,95\n", "mass_kg or mass_lb"),
        ("id,height_cm,wiast_cm\na,170,80\n", "did you mean waist_cm"),
        ("id,height_cm,stature_mm\na,170,1700\n", "both hold height"),
        ('id,height_cm\n"a,170\nb,180\n', "line 2: a quotation mark"),
        ("a,b\n1,2\n", "no row names a measurement"),
        ("id,height_cm\n", "no rows"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        pytest.param("height_cm\n" + "170\n" * (MAX_TABLE_ROWS + 1), "limit", id="too long"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, content, cause):
    with pytest.raises(FileError, match=cause):
        read(tmp_path, content)


def test_any_id_stays_text_and_reads_back(tmp_path):
    ids = ["=1+1", "+x", "-x", "@x", "\tx", "'=x", "'quoted", 'a,"b"\nc', "李雷", "007"]
    path = tmp_path / "measurements.csv"
    write_measurement_table(
        path, [(each, {"height": 1.75, "volume": 0.07}) for each in ids], [{"sex": "male"}] * len(ids)
    )
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not any(row["id"][0] in "=+-@\t" for row in csv.DictReader(file))
    rows = read_measurement_table(path).rows
    assert [row.id for row in rows] == ids
    assert all(row.sex == "male" and row.values == pytest.approx({"height": 1.75, "volume": 0.07}) for row in rows)


def test_damaged_tables_are_read_or_refused(tmp_path):
    read(tmp_path, CLEAN)
    assert fuzz("fleshfit.measure.table:read_measurement_table", tmp_path / "people.csv", 300) > 0
