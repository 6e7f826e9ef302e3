"""Running a notebook as a pipeline stage: `python -m fleshfit.pipeline.notebooks 06_material`."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import papermill

NOTEBOOKS = Path("notebooks")
EXECUTED = Path("build/notebooks")


def project_parameters() -> dict[str, Any]:
    """`params.yaml` as DVC reads it (papermill would take 1e4 for text), with its paths made absolute."""
    from dvc.utils.serialize import load_yaml

    parameters = load_yaml("params.yaml") if Path("params.yaml").exists() else {}
    for name, value in parameters.items():
        if name.endswith(("_file", "_folder")) and value is not None:
            parameters[name] = str(Path(value).expanduser().resolve())
    return parameters


def run_notebook(notebook: Path, executed: Path, parameters: Mapping[str, Any]) -> None:
    """Execute a copy of `notebook`, with those of `parameters` that its parameters cell names."""
    declared = papermill.inspect_notebook(notebook, {})
    executed.parent.mkdir(parents=True, exist_ok=True)
    # Figures belong in the executed copy, whichever back end the caller's shell asks for.
    os.environ.pop("MPLBACKEND", None)
    papermill.execute_notebook(
        notebook.resolve(),
        executed.resolve(),
        {name: value for name, value in parameters.items() if name in declared},
        kernel_name="python3",
        cwd=notebook.parent,
        progress_bar=sys.stderr.isatty(),
        request_save_on_cell_execute=False,
    )


if __name__ == "__main__":
    for stem in sys.argv[1:]:
        run_notebook(NOTEBOOKS / f"{stem}.ipynb", EXECUTED / f"{stem}.ipynb", project_parameters())
