import ast
import shutil
import subprocess
import sys
import zipfile

from typer.testing import CliRunner

from fleshfit.cli import app

# Each part may import only parts of its own level or an earlier one.
LEVELS = ["core", "body", "scan measure motion", "fit flesh", "tissue", "view synthesis", "pipeline", "cli __main__"]


def test_imports_run_one_way(root):
    level = {part: number for number, parts in enumerate(LEVELS) for part in parts.split()}
    package = root / "src/lib/fleshfit"
    backwards = [
        (file.name, node.module)
        for file in package.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("fleshfit.")
        if level[node.module.split(".")[1]] > level[file.relative_to(package).parts[0].removesuffix(".py")]
    ]
    assert backwards == []


def test_the_wheel_holds_every_file_of_the_package(root, tmp_path):
    copy = tmp_path / "project"
    shutil.copytree(root / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, copy)
    files = {path.relative_to(copy / "src/lib").as_posix() for path in (copy / "src").rglob("*") if path.is_file()}
    build = ["wheel", "--quiet", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, copy]
    subprocess.run([sys.executable, "-m", "pip", *build], check=True)
    assert files - set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()) == set()


def test_an_owner_can_check_a_model_file(smpl_files, tmp_path):
    result = CliRunner().invoke(app, ["check-model", str(smpl_files["smpl"]), "--out", str(tmp_path)])
    assert result.exit_code == 0 and "6890 vertices" in result.output and "package: 0.00" in result.output
    assert (tmp_path / "landmarks.png").stat().st_size > 50_000
