from pathlib import Path
from typing import Annotated

import typer

from fleshfit.cli.options import Model, Out

Formats = Annotated[
    list[str] | None,
    typer.Option("--format", help="ply, obj, glb (skinned) or amass (parameters). Repeatable.", show_default="all"),
]


def export(
    body: Annotated[Path, typer.Argument(help="A body.npz from fit or generate.")],
    out: Out,
    formats: Formats = None,
    model: Model = None,
) -> None:
    """Write a body as PLY, OBJ, a skinned GLB and AMASS-style parameters."""
    from fleshfit.body.stored import load_body
    from fleshfit.pipeline.exports.body import export_body

    for path in export_body(load_body(body, model), out, formats or ["all"]):
        print(path)
