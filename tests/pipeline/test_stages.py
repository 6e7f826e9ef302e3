"""`dvc.yaml`, `params.yaml` and the notebooks must agree, since DVC follows neither imports nor parameters."""

import ast
import json
import re
from dataclasses import asdict
from functools import cache
from pathlib import Path

import pytest
from dvc.utils.serialize import load_yaml

from fleshfit.core.settings import settings_from
from fleshfit.fit.patent.settings import PatentSettings
from fleshfit.fit.settings import FitSettings
from fleshfit.flesh.layer.build import LayerSettings
from fleshfit.flesh.settings import MaterialSettings, SimulationSettings
from fleshfit.motion.loading import MotionSettings
from fleshfit.pipeline.lab.planning import STEP_CODE
from fleshfit.pipeline.lab.settings import LabSettings
from fleshfit.scan.joints import JointSettings
from fleshfit.tissue.default import TissueSettings

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "src/lib"
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
SECTIONS = {
    "scans": LabSettings,
    "joints": JointSettings,
    "fit": FitSettings,
    "patent": PatentSettings,
    "layer": LayerSettings,
    "tissue": TissueSettings,
    "motion": MotionSettings,
    "material": MaterialSettings,
    "simulation": SimulationSettings,
}


def cells_of(notebook):
    return json.loads(notebook.read_bytes())["cells"]


def code_of(cells):
    return "\n".join(re.sub(r"^%.*", "", "".join(c["source"]), flags=re.M) for c in cells if c["cell_type"] == "code")


def parameters_of(notebook):
    code = code_of(cell for cell in cells_of(notebook) if "parameters" in cell["metadata"].get("tags", ()))
    return [statement.targets[0].id for statement in ast.parse(code).body]


@cache
def imported_by(code):
    imports = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    names = [name for node in imports for name in (node.module, *(f"{node.module}.{a.name}" for a in node.names))]
    return {file for name in names if (file := LIBRARY / f"{name.replace('.', '/')}.py").is_file()}


def library_files_behind(code):
    found, waiting = set(), set(imported_by(code))
    while waiting:
        found.add(file := waiting.pop())
        waiting |= imported_by(file.read_text("utf-8")) - found
    return found


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_stage_lists_what_its_notebook_uses(notebook):
    stage = load_yaml(ROOT / "dvc.yaml")["stages"][notebook.stem]
    listed = [ROOT / name for name in stage["deps"]]
    used = {notebook} | library_files_behind(code_of(cells_of(notebook)))
    assert [file for file in used if not any(file.is_relative_to(path) for path in listed)] == []
    assert (
        set(parameters_of(notebook)) - {"result_folder"} == set(stage["params"]) <= set(load_yaml(ROOT / "params.yaml"))
    )


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_a_lesson_without_outputs(notebook):
    cells = cells_of(notebook)
    text = "\n".join("".join(cell["source"]) for cell in cells)
    assert not any(cell.get("outputs") for cell in cells)
    assert text.count("# Answer") >= text.count("# Exercise") >= 1


@pytest.mark.parametrize(("step", "module"), [("fit", "fit/scan_fit.py"), ("flesh", "pipeline/simulation_output.py")])
def test_a_scans_step_is_stamped_with_the_code_it_uses(step, module):
    listed = [LIBRARY / "fleshfit" / name for name in STEP_CODE[step]]
    used = library_files_behind((LIBRARY / "fleshfit" / module).read_text("utf-8"))
    assert [file for file in used if not any(file.is_relative_to(path) for path in listed)] == []


@pytest.mark.parametrize("section", SECTIONS)
def test_params_hold_the_librarys_defaults(section):
    values = {name: value for name, value in load_yaml(ROOT / "params.yaml")[section].items() if name != "backend"}
    assert json.dumps(asdict(settings_from(SECTIONS[section], values))) == json.dumps(asdict(SECTIONS[section]()))


def test_the_stage_for_own_scans_puts_nothing_in_the_lock_file():
    assert set(load_yaml(ROOT / "dvc.yaml")["stages"]["your_scans"]) == {"desc", "cmd", "always_changed"}
    assert set(load_yaml(ROOT / "dvc.lock")["stages"].get("your_scans", {})) <= {"cmd"}
