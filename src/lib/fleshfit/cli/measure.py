import sys
from pathlib import Path
from typing import Annotated

import typer

from fleshfit.cli.options import Model
from fleshfit.core.errors import FleshfitError


def measure(
    bodies: Annotated[list[Path], typer.Argument(metavar="BODY.npz...", help="Fitted or generated bodies.")],
    csv: Annotated[bool, typer.Option("--csv", help="A row a body, as in measurements.csv.")] = False,
    picture: Annotated[Path | None, typer.Option(help="Also draw the tape on the body, in this PNG file.")] = None,
    definitions: Annotated[Path | None, typer.Option(help="YAML file of your own measurements.")] = None,
    model: Model = None,
) -> None:
    """Print the measurements of bodies, read in the T-pose."""
    from fleshfit.body.loading import load_model
    from fleshfit.body.stored import load_body
    from fleshfit.core.files import atomic_path
    from fleshfit.measure.definitions import load_definitions
    from fleshfit.measure.quantities import listed
    from fleshfit.measure.table import measurement_table_text
    from fleshfit.measure.tape import Tape

    if picture and (len(bodies) > 1 or picture.suffix.lower() != ".png"):
        raise FleshfitError("--picture draws one body, in a file whose name ends in .png")
    known, chosen_model = load_definitions(definitions), load_model(model) if model else None
    rows, sexes = {}, {}
    failed = False
    for path in bodies:
        try:
            body = load_body(path, chosen_model)
            tape = Tape(body.model, known)
        except FleshfitError as error:
            print(f"error: {error}", file=sys.stderr)
            failed = True
            continue
        values = dict(zip(tape.names, tape.of_shape(body.betas, body.offsets).tolist(), strict=True))
        identity = path.resolve().parent.name if path.name == "body.npz" else path.stem
        identity = str(path) if identity in rows else identity
        rows[identity], sexes[identity] = values, {"sex": body.sex}
        if not csv:
            print(f"{path}\n{listed(values, known)}")
        if picture:
            from fleshfit.view.tape_figures import tape_sheet

            with atomic_path(picture) as scratch:
                tape_sheet(tape, body.shaped.vertices).savefig(scratch, dpi=130)
    if csv and rows:
        sys.stdout.buffer.write(
            measurement_table_text(rows.items(), list(sexes.values()), known).encode(errors="replace")
        )
    raise typer.Exit(int(failed))
