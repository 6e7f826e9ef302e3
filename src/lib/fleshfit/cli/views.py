from pathlib import Path
from typing import Annotated

import typer

from fleshfit.cli.options import Out


def views(
    scan: Annotated[Path, typer.Argument(help="The scan to picture.", metavar="SCAN")],
    out: Out,
    up: Annotated[str | None, typer.Option(help="The file's up axis, such as z or -y.", show_default="found")] = None,
    facing: Annotated[str | None, typer.Option(help="The axis that the body faces.", show_default="found")] = None,
) -> None:
    """Write twelve views of a scan for OpenPose, whose joints `fleshfit fit --openpose` takes back."""
    import shlex

    from fleshfit.fit.known import Known
    from fleshfit.pipeline.openpose_views import export_views

    folder = out / scan.stem
    export_views(scan, folder, Known(up=up, facing=facing))
    print(f"Wrote 12 views to {folder}. Check that view_01.png shows the body upright from the front, then run:")
    there = shlex.quote(str(folder))
    print(f"  openpose.bin --image_dir {there} --write_json {there} --display 0 --render_pose 0")
    print(f"  fleshfit fit {shlex.quote(str(scan))} --openpose {there} --out {shlex.quote(str(out))}")
