import sys
from pathlib import Path
from typing import Annotated

import typer


def compare(
    fits: Annotated[Path, typer.Argument(help="The --out folder of `fleshfit fit`.")],
    tape: Annotated[Path, typer.Argument(help="CSV of tape values, with each scan's name as id.")],
    out: Annotated[Path | None, typer.Option(help="Folder for agreement.csv and agreement.png.")] = None,
    unit: Annotated[str | None, typer.Option(help="Unit of length columns that name none.")] = None,
) -> None:
    """Compare fits with your own tape values: bias and Bland-Altman limits of agreement."""
    from fleshfit.core.tables import table_text
    from fleshfit.pipeline.fit_comparison import HEADER, compared, write_comparison

    comparison = compared(fits, tape, unit)
    for note in comparison.left_out:
        print(f"left out: {note}", file=sys.stderr)
    print(table_text(HEADER, comparison.rows()).replace("\r\n", "\n"), end="")
    if out:
        write_comparison(out, comparison)
    raise typer.Exit(int(comparison.bad_rows > 0))
