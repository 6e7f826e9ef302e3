from pathlib import Path
from typing import Annotated

import typer


def setup(
    folder: Annotated[
        Path | None,
        typer.Option(
            "--from",
            help="Folder that holds pose_landmark_full.tflite or the wheel of mediapipe 0.10.21.",
            show_default="download with pip",
        ),
    ] = None,
) -> None:
    """Fetch the pose network, after which fitting needs no connection."""
    from fleshfit.scan.network_file import network_path

    print(f"pose network: {network_path(folder)}")
