"""Running a notebook as a pipeline stage: `python -m fleshfit.pipeline.notebooks 06_material`."""

import ast
import json
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

NOTEBOOKS = Path("notebooks")
EXECUTED = Path("build/notebooks")


def project_parameters() -> dict[str, Any]:
    """`params.yaml` as DVC reads it (papermill would take 1e4 for text), with its paths made absolute."""
    from dvc.utils.serialize import load_yaml

    parameters = load_yaml("params.yaml")
    # Notebooks run in their own folder, and a cluster's workers anywhere.
    for section, name in ((parameters, "model_file"), (parameters.get("tissue") or {}, "references")):
        if section.get(name):
            section[name] = str(Path(section[name]).expanduser().resolve())
    return parameters


def run_notebook(notebook: Path, executed: Path | None, parameters: Mapping[str, Any]) -> Any:
    """Execute a copy of `notebook` with the `parameters` that it declares."""
    import nbformat
    import papermill
    from papermill.translators import PythonTranslator
    from traitlets.config import Config

    content = nbformat.read(notebook, as_version=4)
    parameters_cell = next(cell for cell in content.cells if "parameters" in cell.metadata.get("tags", ()))
    declared = {parameter.name for parameter in PythonTranslator.inspect(parameters_cell)}
    if executed is not None:
        executed.parent.mkdir(parents=True, exist_ok=True)
    # Figures belong in the executed copy, whichever back end the caller's shell asks for.
    os.environ.pop("MPLBACKEND", None)
    return papermill.execute_notebook(
        content,
        executed and executed.resolve(),
        {name: value for name, value in parameters.items() if name in declared},
        kernel_name="python3",
        cwd=notebook.parent,
        progress_bar=executed is not None and sys.stderr.isatty(),
        request_save_on_cell_execute=False,
        # The kernel's messages carry pictures of people, and other users of a machine can listen on its ports.
        config=Config(KernelManager={"transport_encryption": "auto"}),
        extra_arguments=["--HistoryManager.enabled=False"],
    )


def cell_values(notebook: Path, parameters: Mapping[str, Any], skip: str) -> Iterator[Any]:
    """What the cells not tagged `skip` show, run in this process: a kernel would cost more than a scan's fit."""
    names: dict[str, Any] = {}
    for cell in json.loads(notebook.read_bytes())["cells"]:
        tags = cell["metadata"].get("tags", ())
        if cell["cell_type"] != "code" or skip in tags:
            continue
        for statement in ast.parse("".join(cell["source"])).body:
            if isinstance(statement, ast.Expr):
                yield eval(compile(ast.Expression(statement.value), notebook, "eval"), names)
            else:
                exec(compile(ast.Module([statement], []), notebook, "exec"), names)
        if "parameters" in tags:
            names |= parameters


if __name__ == "__main__":
    for stem in sys.argv[1:]:
        run_notebook(NOTEBOOKS / f"{stem}.ipynb", EXECUTED / f"{stem}.ipynb", project_parameters())
