import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from fleshfit.cli.options import Model, Out
from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.settings import MaterialSettings, SimulationSettings

_DEFAULT = SimulationSettings()
ProgressStyle = Literal["bar", "json", "none"]


def simulate(
    body: Annotated[Path, typer.Argument(help="A body.npz from fit or generate.")],
    motion: Annotated[str, typer.Argument(help="A BVH file, an AMASS npz file, or jump, run or jumping_jacks.")],
    out: Out,
    tissue: Annotated[Path | None, typer.Option(help="A tissue file.", show_default="interpolated")] = None,
    references: Annotated[Path | None, typer.Option(help="Your own reference subjects to interpolate from.")] = None,
    tissue_method: Annotated[
        str | None, typer.Option(help="regression, mahalanobis (the paper's), euclidean, nearest or mean.")
    ] = None,
    damping: Annotated[float, typer.Option(help="Damping ratio of the lowest mode.")] = MaterialSettings.damping_ratio,
    loads: Annotated[Path | None, typer.Option(help="A TOML file of belts, spheres and planes.")] = None,
    gravity: Annotated[bool, typer.Option(help="Let the flesh sag as the body tilts.")] = True,
    joint_map: Annotated[Path | None, typer.Option(help="YAML or JSON: our joint names to the BVH file's.")] = None,
    up: Annotated[str | None, typer.Option(help="The motion file's up axis, such as z.", show_default="found")] = None,
    start: Annotated[float, typer.Option(help="Seconds into the motion.")] = 0.0,
    end: Annotated[float | None, typer.Option(help="Seconds into the motion.", show_default="its end")] = None,
    export: Annotated[
        list[str] | None, typer.Option(help="glb, pc2, vtu, gif, all or none. Repeatable.", show_default="glb")
    ] = None,
    fps: Annotated[float, typer.Option(help="Frames a second in the animation.")] = _DEFAULT.frame_rate,
    steps_per_second: Annotated[float, typer.Option(help="Time steps.")] = _DEFAULT.steps_per_second,
    mesher: Annotated[Literal["columns", "tetgen"], typer.Option(help="How the layer is filled.")] = "columns",
    refinement: Annotated[int, typer.Option(help="Each level gives the layer 8 times the elements.")] = 0,
    solver: Annotated[Literal["fast", "reference"], typer.Option(help="reference is scikit-fem's, and slow.")] = "fast",
    progress: Annotated[ProgressStyle, typer.Option(help="json prints a line a frame on standard output.")] = "bar",
    model: Model = None,
) -> None:
    """Simulate a body's soft flesh under a motion, and write the motion-variance colormap and the animation."""
    if tissue and (references or tissue_method):
        raise FleshfitError(
            "--tissue gives the tissue itself, so it goes with neither --references nor --tissue-method"
        )
    settings = SimulationSettings(fps, steps_per_second, _DEFAULT.gravity * gravity, solver=solver)

    from fleshfit.body.stored import load_body
    from fleshfit.flesh.layer.build import LayerSettings
    from fleshfit.motion.loading import MotionSettings
    from fleshfit.pipeline.simulation_output import SimulationRecipe, simulate_into
    from fleshfit.tissue.default import TissueSettings

    recipe = SimulationRecipe(
        motion=motion,
        joint_map=joint_map,
        start=start,
        end=end,
        tissue=tissue or TissueSettings(tissue_method or TissueSettings.method, references),
        loads=loads,
        exports=tuple(name for name in export or SimulationRecipe.exports if name != "none"),
        motion_settings=MotionSettings(up=up),
        layer=LayerSettings(mesher, refinement),
        material=MaterialSettings(damping_ratio=damping),
        simulation=settings,
    )
    loaded = load_body(body, model)
    with _progress(progress) as on_progress:
        report = simulate_into(out, loaded, recipe, on_progress)
    for warning in (text for key, text in report.items() if key.endswith("_warning")):
        print(f"warning: {warning}", file=sys.stderr)
    summary = (
        "{out}: {simulated_seconds:.1f} s of {motion} solved in {solve_seconds:.1f} s on {moving_tets:,} tetrahedra; "
        "the flesh moved by up to {peak_displacement_mm:.0f} mm"
    )
    print(json.dumps({"report": report}) if progress == "json" else summary.format(out=out, **report))


@contextmanager
def _progress(style: ProgressStyle) -> Iterator[Callable[[int, int], None]]:
    if style == "json":
        yield lambda done, total: print(json.dumps({"frame": done, "frames": total}), flush=True)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, columns = Console(stderr=True), (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=style == "none" or not console.is_terminal) as bar:
        task = bar.add_task("Building the flesh", total=None)
        yield lambda done, total: bar.update(task, description="Simulating", completed=done, total=total)
