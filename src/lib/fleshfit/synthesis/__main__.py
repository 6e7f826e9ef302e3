"""Rebuild what the project makes from Anny: `python -m fleshfit.synthesis model|samples`."""

from pathlib import Path

import typer

from fleshfit.body.open_model import OPEN_MODEL_FILE, write_open_model
from fleshfit.measure.ansur import load_ansur
from fleshfit.synthesis.anny_rig import anny_rig
from fleshfit.synthesis.calibration import calibrated
from fleshfit.synthesis.open_model import anny_model, standardised, with_detail
from fleshfit.synthesis.samples import write_samples

app = typer.Typer(add_completion=False)


@app.command()
def model(out: Path = OPEN_MODEL_FILE) -> None:
    """Build the open body model. It needs ANSUR II in the public folder."""
    survey = load_ansur()
    write_open_model(out, standardised(calibrated(with_detail(anny_model(anny_rig())), survey)))


@app.command()
def samples(out: Path = Path("data")) -> None:
    """Make the sample scans and their truth."""
    write_samples(anny_rig(), out)


app()
