import sys
from pathlib import Path
from typing import Annotated

import typer

from fleshfit.cli.options import Model, Out
from fleshfit.core.errors import FleshfitError
from fleshfit.tissue.estimation.settings import EstimationSettings

_DEFAULT = EstimationSettings()


def estimate(
    sequence: Annotated[Path, typer.Argument(help="An AMASS-style npz with poses, trans, betas and vertices.")],
    out: Out,
    meshes: Annotated[Path | None, typer.Option(help="A folder with a registered mesh for each pose.")] = None,
    references: Annotated[Path | None, typer.Option(help="A reference file to add the subject to.")] = None,
    name: Annotated[str | None, typer.Option(help="The subject's name.", show_default="the sequence's")] = None,
    tissue: Annotated[Path | None, typer.Option(help="Tissue to start from.", show_default="interpolated")] = None,
    start: Annotated[float, typer.Option(help="Seconds into the sequence.")] = 0.0,
    end: Annotated[float | None, typer.Option(help="Seconds into the sequence.", show_default="its end")] = None,
    up: Annotated[str | None, typer.Option(help="The poses' up axis, such as y.", show_default="found")] = None,
    cutoff_hz: Annotated[float, typer.Option(help="Lower it if the poses jitter.")] = _DEFAULT.cutoff_hz,
    max_iterations: Annotated[int, typer.Option(help="The search stops here at the latest.")] = _DEFAULT.max_iterations,
    restart: Annotated[bool, typer.Option("--restart", help="Discard the work saved in the folder.")] = False,
    model: Model = None,
) -> None:
    """Estimate a person's tissue from a registered 4D sequence. Run it again to resume after an interruption."""
    settings = EstimationSettings(cutoff_hz=cutoff_hz, max_iterations=max_iterations)

    from rich.console import Console
    from rich.progress import Progress

    from fleshfit.body.loading import load_model
    from fleshfit.pipeline.estimation_output import REFERENCE_FILE, estimate_into
    from fleshfit.tissue.estimation.search import Search
    from fleshfit.tissue.estimation.sequence import read_sequence
    from fleshfit.tissue.files import load_tissue

    console = Console(stderr=True, highlight=False)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("reading", total=None)

        def progress(stage: str, share: float) -> None:
            bar.update(task, description=stage, completed=share, total=1)

        def on_iteration(search: Search) -> None:
            console.print(f"iteration {search.iterations}: the skin is off by {1e3 * search.residuals[-1]:.2f} mm")

        given = load_tissue(tissue) if tissue else None
        registered = read_sequence(sequence, load_model(model), meshes, up, start, end)
        report = estimate_into(out, registered, name, references, given, settings, restart, progress, on_iteration)
    if report["reason"]:
        raise FleshfitError(f"{sequence}: {report['reason']}. No reference was made; {out} has the rest")
    for warning in (text for key, text in report.items() if key.endswith("_warning")):
        print(f"warning: {warning}", file=sys.stderr)
    print(
        f"{out}: the flesh explains {report['explained_percent']:.0f}% of the skin's movement; "
        f"subject {report['subject']} is in {references or out / REFERENCE_FILE}"
    )
