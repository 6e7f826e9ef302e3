"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Out = Annotated[Path, typer.Option("--out", help="Folder for the results.")]
Model = Annotated[
    Path | None,
    typer.Option("--model", help="Your own SMPL, SMPL+H or SMPL-X file.", show_default="the open model"),
]
Sex = Annotated[Literal["female", "male"] | None, typer.Option("--sex", help="Use this sex's shape statistics.")]
