import sys
from pathlib import Path
from typing import Annotated

import typer


def download(
    groups: Annotated[
        list[str] | None, typer.Argument(help="Any of ansur2, motions, openpose, scans.", show_default="all")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Folder for the files.", show_default="FLESHFIT_PUBLIC, or ./public")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option("--from", help="A folder that has the files, or a mirror's URL.", show_default="GitHub"),
    ] = None,
) -> None:
    """Fetch the public scans, motions and ANSUR II that the benchmarks use, and check their hashes."""
    from fleshfit.core.public import public_folder
    from fleshfit.pipeline.download import GITHUB, catalogue, fetch_all

    folder, entries = out or public_folder(), catalogue(groups)
    credits: dict[str, None] = {}
    failures = 0
    for entry, problem in fetch_all(entries, folder, source or GITHUB):
        if problem:
            print(f"error: {entry.name}: {problem}", file=sys.stderr)
            failures += 1
        else:
            print(folder / entry.name, flush=True)
            credits[entry.terms] = None
    for terms in credits:
        print(f"terms: {terms}")
    raise typer.Exit(int(failures > 0))
