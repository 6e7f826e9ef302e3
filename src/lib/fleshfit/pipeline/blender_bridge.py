"""What the Blender add-on asks of the library: `python -m fleshfit.pipeline.blender_bridge`, run in a scratch folder.

The add-on leaves `request.json` there, and `body.npz` if it has one. This keeps `progress.json` up to date, and ends
by writing `reply.json`, which has `error` if the job failed, and a `.npy` file for each array.
"""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from fleshfit.body.loading import load_model
from fleshfit.body.stored import Body, load_body, save_body
from fleshfit.core.archives import read_arrays
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike, write_json
from fleshfit.pipeline.exports.formats import floor_lift

PROTOCOL = 1
# The frames are stored in the .blend file, at 12 bytes a vertex each.
MAX_FRAMES = 3600
PROGRESS_SECONDS = 0.2
Reply = dict[str, Any]


def avatar(folder: Path, source: str, path: str, measurements: str, sex: str | None, model: str | None) -> Reply:
    from fleshfit.motion.builtin import BUILTIN
    from fleshfit.tissue.control_points import POINT_NAMES, control_vertices
    from fleshfit.tissue.default import suggest_tissue
    from fleshfit.tissue.parameters import PARAMETERS, UNITS

    body, doubt = (
        (_saved_body(path, model), "") if source == "body" else _new_body(source, path, measurements, sex, model)
    )
    save_body(folder / "body.npz", body)
    suggestion = suggest_tissue(body)
    return {
        "vertices": body.shaped.vertices + floor_lift(body.shaped),
        "faces": body.model.faces,
        "points": dict(zip(POINT_NAMES, control_vertices(body.model).T.tolist(), strict=True)),
        "parameters": [[each.label, each.low / each.unit, each.high / each.unit] for each in PARAMETERS],
        "values": (suggestion.tissue.values / UNITS).tolist(),
        "motions": list(BUILTIN),
        "warning": "; ".join(filter(None, [doubt, suggestion.report().get("tissue_warning")])),
    }


def _saved_body(path: PathLike, model: str | None) -> Body:
    """A body on the open model stays usable after the user has set a model file of their own."""
    return load_body(path, model if read_arrays(path, ["model_file"]) else None)


def _new_body(source: str, path: str, measurements: str, sex: str | None, model: str | None) -> tuple[Body, str | None]:
    from fleshfit.measure.quantities import parse_measurement_line

    wanted = parse_measurement_line(measurements)
    if source == "measurements":
        from fleshfit.fit.from_measurements.generator import Generator

        generated = Generator(load_model(model)).generate(wanted, sex)
        return generated.body, generated.problem
    from fleshfit.fit.known import Known
    from fleshfit.fit.scan_fit import fit_scan

    fit = fit_scan(path, load_model(model), Known(wanted, sex))
    if fit.body is None:
        raise FileError(path, fit.reason)
    return fit.body, fit.reason and f"the fit is {fit.status}: {fit.reason}"


def cube(folder: Path, values: list[float], frame_rate: float) -> Reply:
    from fleshfit.flesh.material import Material
    from fleshfit.flesh.specimens import preview_cube
    from fleshfit.tissue.parameters import UNITS

    *material, thickness = UNITS * values
    frames, faces = preview_cube(Material(*material), thickness, frame_rate)
    return {"frames": frames / thickness, "faces": faces}


def tissue(folder: Path, values: list[list[float]], path: str) -> Reply:
    from fleshfit.tissue.files import save_tissue
    from fleshfit.tissue.parameters import UNITS, Tissue

    save_tissue(path, Tissue(UNITS * values))
    return {}


def simulation(
    folder: Path,
    values: list[list[float]],
    motion: str,
    joint_map: str | None,
    span: tuple[float, float | None],
    frame_rate: float,
    model: str | None,
) -> Reply:
    from fleshfit.flesh.frames import Frame
    from fleshfit.flesh.settings import SimulationSettings
    from fleshfit.flesh.simulation import SimulationStopped, simulate
    from fleshfit.motion.loading import load_motion
    from fleshfit.pipeline.exports.colours import colours_of
    from fleshfit.tissue.flesh import make_flesh
    from fleshfit.tissue.parameters import UNITS, Tissue

    body = _saved_body(folder / "body.npz", model)
    clip = load_motion(motion, body.shaped, joint_map=joint_map).trimmed(*span)
    if (count := len(clip.times(frame_rate))) > MAX_FRAMES:
        raise FleshfitError(
            f"{clip.name} has {count:,} frames, and the add-on stores up to {MAX_FRAMES:,}: set From and To, or use "
            "fleshfit simulate --export pc2"
        )
    flesh = make_flesh(body, Tissue(UNITS * values))
    skins, lift = np.empty((count, *body.shaped.vertices.shape), np.float32), floor_lift(body.shaped)
    reported, warning = 0.0, ""

    def keep(frame: Frame) -> None:
        nonlocal reported
        skins[frame.index] = frame.skin + lift
        if time.monotonic() - reported > PROGRESS_SECONDS:
            reported = time.monotonic()
            write_json(folder / "progress.json", (frame.index + 1) / count)

    try:
        result = simulate(flesh.layer, flesh.material, clip, SimulationSettings(frame_rate), on_frame=keep)
    except SimulationStopped as stop:
        result, warning = stop.partial, str(stop)
    variance = result.motion_variance_mm
    return {"frames": skins[: result.frames], "variance": variance, "colours": colours_of(variance), "warning": warning}


JOBS: dict[str, Callable[..., Reply]] = {job.__name__: job for job in (avatar, cube, tissue, simulation)}


def serve(folder: Path) -> None:
    write_json(folder / "progress.json", 0)
    request = json.loads((folder / "request.json").read_bytes())
    try:
        if request["protocol"] != PROTOCOL:
            raise FleshfitError("this add-on is from another version of fleshfit: build and install it again")
        reply = JOBS[request["job"]](folder, **request["arguments"])
    except FleshfitError as error:
        reply = {"error": str(error)}
    for name in [name for name, value in reply.items() if isinstance(value, np.ndarray)]:
        np.save(folder / f"{name}.npy", reply.pop(name))
    write_json(folder / "reply.json", reply)


if __name__ == "__main__":
    serve(Path())
