from pathlib import Path
from typing import Annotated

import typer

from fleshfit.cli.options import Out


def check_model(
    file: Annotated[Path, typer.Argument(help="An SMPL, SMPL+H or SMPL-X file, .pkl or .npz.")], out: Out
) -> None:
    """Check your own body model: its forward pass against the smplx package's, and where the landmarks fall."""
    from fleshfit.body.loading import load_model
    from fleshfit.body.smplx_check import TOLERANCE, smplx_gaps
    from fleshfit.core.errors import FileError
    from fleshfit.core.files import atomic_path
    from fleshfit.measure.tape import Tape
    from fleshfit.view.tape_figures import landmark_figure

    model = load_model(file)
    print(
        f"{model.name}: {model.vertex_count} vertices, {model.joint_count} joints, {model.component_count} components"
    )
    lengths = Tape(model).only(["height", "chest", "waist", "hip"]).measure(model.template)
    print("mean body: " + ", ".join(f"{name} {100 * value:.1f} cm" for name, value in lengths.items()))
    with atomic_path(out / "landmarks.png") as scratch:
        landmark_figure(model).savefig(scratch, dpi=110, bbox_inches="tight")
    print(f"landmarks: {out / 'landmarks.png'} (check that each name sits where it should)")
    gap = smplx_gaps(model).max()
    print(f"largest difference from the smplx package: {1000 * gap:.6f} mm")
    if not gap < TOLERANCE:
        raise FileError(file, f"differs from the smplx package by more than {1000 * TOLERANCE} mm")
