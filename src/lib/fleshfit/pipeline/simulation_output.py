"""From a body and a motion to a folder of results: all that `fleshfit simulate` does."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from fleshfit.body.stored import Body
from fleshfit.core.files import PathLike, atomic_path, write_json
from fleshfit.core.results import REPORT, check_not_anothers
from fleshfit.flesh.frames import Frame
from fleshfit.flesh.layer.build import LayerSettings
from fleshfit.flesh.settings import MaterialSettings, SimulationSettings
from fleshfit.flesh.simulation import Simulation, SimulationStopped, simulate
from fleshfit.motion.loading import MotionSettings, load_motion
from fleshfit.pipeline.exports.animation import export_animation
from fleshfit.pipeline.exports.colours import colours_of
from fleshfit.pipeline.exports.formats import ANIMATION_FORMATS, chosen, floor_lift
from fleshfit.pipeline.loads_file import load_loads
from fleshfit.tissue.default import TissueSettings
from fleshfit.tissue.files import load_tissue, save_tissue
from fleshfit.tissue.flesh import make_flesh
from fleshfit.view.flesh_figures import colormap_figure

USED_TISSUE = "tissue_used.toml"


@dataclass(frozen=True)
class SimulationRecipe:
    motion: PathLike = "run"  # a built-in name, or a BVH or AMASS file
    joint_map: PathLike | None = None
    start: float = 0.0  # seconds into the motion
    end: float | None = None
    tissue: PathLike | TissueSettings = field(default_factory=TissueSettings)  # a tissue file, or how to interpolate
    loads: PathLike | None = None
    exports: tuple[str, ...] = ("glb",)
    motion_settings: MotionSettings = field(default_factory=MotionSettings)
    layer: LayerSettings = field(default_factory=LayerSettings)
    material: MaterialSettings = field(default_factory=MaterialSettings)
    simulation: SimulationSettings = field(default_factory=SimulationSettings)


def simulate_into(
    folder: PathLike,
    body: Body,
    recipe: SimulationRecipe,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> dict[str, Any]:
    """Write the colormap, the animation, the tissue and `report.json`, and return the report.

    If a step cannot be solved, all of them are written for the frames before it, and `SimulationStopped` is raised.
    """
    began, folder, settings = perf_counter(), Path(folder), recipe.simulation
    check_not_anothers(folder, "simulation")
    formats = chosen(recipe.exports, ANIMATION_FORMATS)
    motion = load_motion(recipe.motion, body.shaped, joint_map=recipe.joint_map, settings=recipe.motion_settings)
    motion = motion.trimmed(recipe.start, recipe.end)
    loads = [] if recipe.loads is None else load_loads(recipe.loads, body.shaped)
    tissue = recipe.tissue if isinstance(recipe.tissue, TissueSettings) else load_tissue(recipe.tissue)
    flesh = make_flesh(body, tissue, recipe.layer)
    total, stop = len(motion.times(settings.frame_rate)), None
    with export_animation(folder, body.shaped, settings.frame_rate, formats) as export:

        def take(frame: Frame) -> None:
            export.add(frame)
            on_progress(frame.index + 1, total)

        try:
            result = simulate(flesh.layer, flesh.material.with_settings(recipe.material), motion, settings, loads, take)
        except SimulationStopped as error:
            result, stop = error.partial, error
        export.colour_by(result.motion_variance_mm)
    write_colormap(folder, result, f"{motion.name}, {result.simulated_seconds:.1f} s")
    # A user may well edit that file and pass it back: it is then the input, and stays as they wrote it.
    if isinstance(recipe.tissue, TissueSettings) or Path(recipe.tissue).resolve() != (folder / USED_TISSUE).resolve():
        save_tissue(folder / USED_TISSUE, flesh.tissue)
    report: dict[str, Any] = {"status": "failed" if stop else "ok", "reason": stop and str(stop), "motion": motion.name}
    report |= (
        result.report()
        | flesh.report()
        | {"body_model": body.model.name, "settings": asdict(settings) | asdict(recipe.material)}
    )
    report |= {"animation": [path.name for path in export.paths], "seconds": perf_counter() - began}
    if loads and not result.effort.pressed_max:
        report["loads_warning"] = f"nothing in {recipe.loads} touched the flesh"
    write_json(folder / REPORT, report)
    if stop:
        raise stop
    return report


def write_colormap(folder: Path, result: Simulation, title: str) -> None:
    """`motion_variance.png`, and `motion_variance.ply`: the T-pose with the colours and the values themselves."""
    import trimesh  # slow, and not needed for the run to start

    body, variance = result.layer.body, result.motion_variance_mm
    with atomic_path(folder / "motion_variance.png") as scratch:
        colormap_figure(body, variance, title).savefig(scratch, dpi=110)
    mesh = trimesh.Trimesh(
        body.vertices + floor_lift(body),
        body.model.faces,
        vertex_colors=colours_of(variance),
        vertex_attributes={"motion_variance_mm": np.float32(variance)},
        process=False,
    )
    with atomic_path(folder / "motion_variance.ply") as scratch:
        mesh.export(scratch)
