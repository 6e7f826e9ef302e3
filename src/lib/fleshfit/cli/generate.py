import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from fleshfit.cli.options import Model, Out, Sex
from fleshfit.core.errors import FileError, FleshfitError


def generate(
    out: Out,
    measure: Annotated[list[str] | None, typer.Option(help="A measurement, such as height=167.6cm.")] = None,
    table: Annotated[Path | None, typer.Option(help="CSV with a row a person and columns such as waist_cm.")] = None,
    unit: Annotated[Literal["mm", "cm", "m", "in"] | None, typer.Option(help="Of lengths that name none.")] = None,
    export: Annotated[list[str] | None, typer.Option(help="Also write each body as ply, obj, glb or amass.")] = None,
    definitions: Annotated[Path | None, typer.Option(help="YAML file of your own measurements.")] = None,
    model: Model = None,
    sex: Sex = None,
) -> None:
    """Make a body from any of its measurements. The rest come out as is likely for a real person."""
    if bool(measure) == bool(table):
        raise FleshfitError("give either --measure name=value, as often as you like, or --table FILE.csv")
    from rich.console import Console
    from rich.progress import track

    from fleshfit.body.loading import load_model
    from fleshfit.core.results import TABLE
    from fleshfit.fit.from_measurements.generator import Generator
    from fleshfit.measure.definitions import load_definitions
    from fleshfit.measure.quantities import listed, parse_measurements
    from fleshfit.measure.table import Row, read_measurement_table
    from fleshfit.pipeline.exports.formats import BODY_FORMATS, chosen
    from fleshfit.pipeline.generation import generate_into

    known, exports = load_definitions(definitions), tuple(chosen(export or (), BODY_FORMATS))
    if table is None:
        rows = [Row("body", 0, sex, parse_measurements(measure, unit, known))]
    else:
        people = read_measurement_table(table, unit, known)
        if (out / TABLE).exists() and table.samefile(out / TABLE):
            raise FileError(table, "would be overwritten by the results; choose another --out")
        if people.ignored:
            print(f"note: {table}: columns left unread: {', '.join(map(repr, people.ignored))}", file=sys.stderr)
        rows = [replace(row, sex=row.sex or sex) for row in people.rows]

    outcomes = generate_into(out, Generator(load_model(model), definitions=known), rows, exports)
    quiet = table is None or not sys.stderr.isatty()
    written = problems = 0
    for row, generated, problem in track(
        outcomes, "Generating", len(rows), transient=True, console=Console(stderr=True), disable=quiet
    ):
        written += generated is not None
        problems += problem is not None
        if problem:
            where = f"{table}, line {row.line} ({row.id!r}): " if table else ""
            print(f"error: {where}{problem}{'; wrote the nearest body' if generated else ''}", file=sys.stderr)
        if generated and table is None:
            print(listed(generated.measurements, known, given=row.values))
    if written:
        print(f"{written} of {len(rows)} bodies in {out}" if table else f"wrote {out / 'body' / 'body.npz'}")
    raise typer.Exit(int(problems > 0))
