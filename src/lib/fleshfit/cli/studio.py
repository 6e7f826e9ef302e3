import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fleshfit.cli.options import Model, Sex
from fleshfit.core.errors import FleshfitError

if TYPE_CHECKING:
    from fleshfit.view.studio.subject import Subject


def studio(
    body: Annotated[
        Path | None,
        typer.Argument(help="A body.npz from fit or generate, or a scan to fit.", show_default="an average adult"),
    ] = None,
    measure: Annotated[list[str] | None, typer.Option(help="A measurement, such as height=167.6cm.")] = None,
    motion: Annotated[str, typer.Option(help="jump, run, jumping_jacks, or a BVH or AMASS file.")] = "jump",
    tissue: Annotated[Path | None, typer.Option(help="A tissue file to edit.", show_default="interpolated")] = None,
    references: Annotated[Path | None, typer.Option(help="Your own reference subjects, to interpolate from.")] = None,
    scan: Annotated[
        Path | None, typer.Option(help="The scan that BODY was fitted to.", show_default="as in its report")
    ] = None,
    joint_map: Annotated[Path | None, typer.Option(help="YAML file from our joint names to a BVH file's.")] = None,
    unit: Annotated[Literal["m", "cm", "mm", "in", "unknown"] | None, typer.Option(help="Of a scan to fit.")] = None,
    up: Annotated[str | None, typer.Option(help="Of a scan to fit, such as z or -y.")] = None,
    model: Model = None,
    sex: Sex = None,
) -> None:
    """Edit the flesh in a window, while the body moves."""
    stored = body is not None and body.suffix.lower() == ".npz"
    if stored and (measure or sex):
        raise FleshfitError(f"{body} has its shape already; --measure and --sex are for a new body or a scan")
    if scan and not stored:
        raise FleshfitError("--scan goes with the body.npz that was fitted to it; to fit a scan, give it as BODY")
    if (unit or up) and (stored or body is None):
        raise FleshfitError("--unit and --up are for a scan to fit")
    from fleshfit.view.studio.display import open_display

    open_display()
    from rich.console import Console

    from fleshfit.tissue.default import TissueSettings
    from fleshfit.view.studio.session import Session, StudioOptions
    from fleshfit.view.studio.window import Window

    with Console(stderr=True).status("Building the flesh (the first start also compiles the solver)"):
        subject = _stored(body, model, scan) if body and stored else _made(body, measure, sex, unit, up, model)
        session = Session(
            subject, motion, tissue, StudioOptions(model, joint_map, TissueSettings(references=references))
        )
        with session.reporting():
            session.editor.playback.advance()
    try:
        Window(session).run()
    finally:
        for line in session.close():
            print(line, file=sys.stderr)


def _stored(body: Path, model: Path | None, scan: Path | None) -> Subject:
    from contextlib import suppress

    from fleshfit.pipeline.fit_output import read_report
    from fleshfit.view.studio.subject import stored_subject

    if scan is None and body.name == "body.npz" and (source := read_report(body.parent).get("source")):
        with suppress(FleshfitError):  # the scan may have moved since
            return stored_subject(body, model, Path(str(source)))
    return stored_subject(body, model, scan)


def _made(
    scan: Path | None, measure: list[str] | None, sex: str | None, unit: str | None, up: str | None, model: Path | None
) -> Subject:
    from fleshfit.measure.quantities import parse_measurements
    from fleshfit.view.studio.subject import measured_subject, scanned_subject

    if scan is None:
        return measured_subject(parse_measurements(measure), sex, model)
    from fleshfit.fit.known import Known

    return scanned_subject(scan, Known(parse_measurements(measure), sex, unit, up), model)
