import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from fleshfit.cli.options import Model, Out, Sex


def fit(
    scans: Annotated[list[Path], typer.Argument(metavar="SCAN...", help="Meshes or point clouds of one person each.")],
    out: Out,
    measure: Annotated[list[str] | None, typer.Option(help="A tape value to keep to, such as waist=85cm.")] = None,
    table: Annotated[
        Path | None, typer.Option(help="CSV of such values and sexes, with each scan's name as id.")
    ] = None,
    method: Annotated[
        Literal["fast", "patent"], typer.Option(help="The default fit, or the patent's recipe.")
    ] = "fast",
    unit: Annotated[str | None, typer.Option(help="m, cm, mm, in, or unknown.", show_default="found")] = None,
    up: Annotated[str | None, typer.Option(help="The file's up axis, such as z or -y.", show_default="found")] = None,
    facing: Annotated[str | None, typer.Option(help="The axis that the body faces.", show_default="found")] = None,
    openpose: Annotated[
        Path | None, typer.Option(help="Folder of `fleshfit views` with OpenPose's JSON in it.")
    ] = None,
    export: Annotated[list[str] | None, typer.Option(help="Also write the body as ply, obj, glb or amass.")] = None,
    model: Model = None,
    sex: Sex = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes for many scans.", show_default="one a core")
    ] = None,
    cluster: Annotated[str | None, typer.Option(help="Address of a Dask scheduler to fit on.")] = None,
) -> None:
    """Fit a body to each scan, and measure it."""
    from fleshfit.body.loading import load_model
    from fleshfit.core.results import TABLE
    from fleshfit.fit.known import Known
    from fleshfit.fit.verdict import FAILED
    from fleshfit.measure.quantities import parse_measurements
    from fleshfit.pipeline.exports.formats import BODY_FORMATS, chosen
    from fleshfit.pipeline.fit_batch import FitJob, fit_all, folders_for, with_table
    from fleshfit.pipeline.fit_output import keep_other_table, write_fit_table

    scans = list({scan.resolve(): scan for scan in scans}.values())
    known = Known(parse_measurements(measure), sex, unit, up, facing)
    exports = tuple(chosen(export or (), BODY_FORMATS))
    load_model(model)
    folders = folders_for(scans, out)
    jobs = [
        FitJob(scan, folder, known, model, method, exports, openpose=openpose)
        for scan, folder in zip(scans, folders, strict=True)
    ]
    jobs = with_table(jobs, table) if table else jobs
    if copy := keep_other_table(out):
        print(f"{out / TABLE} will be replaced; it was copied to {copy}")
    failures = 0
    for job, outcome in fit_all(jobs, workers, cluster):
        if outcome.status == FAILED:
            failures += 1
            print(f"error: {job.scan}: {outcome.summary}", file=sys.stderr)
        else:
            print(f"{job.folder}: {outcome.status}: {outcome.summary}", flush=True)
    if out.is_dir():
        write_fit_table(out)
    raise typer.Exit(int(failures > 0))
