"""A registered 4D sequence: one person's poses, and their skin in the body model's vertex order, frame by frame."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.model import BodyModel
from fleshfit.body.stored import Body
from fleshfit.core.archives import read_arrays, write_arrays
from fleshfit.core.axes import AXES, axis_named
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike
from fleshfit.motion.amass import Z_UP_TO_Y_UP, read_amass
from fleshfit.motion.motion import Clip
from fleshfit.motion.placing import find_up, turned
from fleshfit.tissue.estimation.alignment import world_map

MIN_FRAME_RATE = 20.0
MIN_SECONDS, MAX_SECONDS = 1.0, 60.0
MAX_BETA = 100
MESH_SUFFIXES = (".ply", ".obj", ".off", ".npy")


@dataclass(frozen=True, eq=False)
class RegisteredSequence:
    name: str
    body: Body
    clip: Clip
    vertices: np.ndarray  # (frames, vertices, 3) in the clip's world; NaN where a vertex was not seen


def read_sequence(
    path: PathLike,
    model: BodyModel,
    meshes: PathLike | None = None,
    up: str | None = None,
    start: float = 0.0,
    end: float | None = None,
) -> RegisteredSequence:
    """From an AMASS-style npz, with the skin under `vertices` or in the folder `meshes`, between two times."""
    if Path(path).is_dir():
        raise FileError(path, "is a folder; give the npz with the poses, and name the folder of meshes with --meshes")
    given_up = None if up is None else Z_UP_TO_Y_UP.apply(axis_named(up))
    body = Body(model, _betas(path)[: model.component_count])
    clip = read_amass(path, body.shaped)
    frames = _window(path, clip, start, end)
    if meshes is None:
        vertices = _stored_vertices(path, model, len(clip))[frames].astype(np.float32)
    else:
        files = _mesh_files(Path(meshes), len(clip))[frames]
        vertices = np.array([_mesh_vertices(file, model) for file in files])
    clip = clip[frames]
    upward = find_up(clip, body.shaped, AXES["+y"]) if given_up is None else given_up
    upright = Rotation.align_vectors(AXES["+y"], upward)[0]
    vertices[~(np.abs(vertices) < 1e9).all(axis=2)] = np.nan
    try:
        linear, shift = world_map(body.shaped, clip, vertices)
    except FleshfitError as error:
        raise FileError(meshes or path, str(error)) from error
    for frame in vertices:
        frame[:] = (frame @ linear.T + shift) @ upright.as_matrix().T
    return RegisteredSequence(Path(path).stem, body, turned(clip, body.shaped, upright), vertices)


def write_sequence(path: PathLike, sequence: RegisteredSequence) -> None:
    """In the layout that `read_sequence` takes: AMASS's, with Z up."""
    clip = turned(sequence.clip, sequence.body.shaped, Z_UP_TO_Y_UP.inv())
    arrays = {
        "poses": Rotation.from_quat(clip.quaternions.reshape(-1, 4)).as_rotvec().reshape(len(clip), -1),
        "trans": clip.translation,
        "betas": sequence.body.betas,
        "mocap_framerate": clip.frame_rate,
        "vertices": sequence.vertices @ Z_UP_TO_Y_UP.as_matrix().astype(np.float32),
    }
    write_arrays(path, arrays)


def _betas(path: PathLike) -> np.ndarray:
    betas = read_arrays(path, ["betas"]).get("betas")
    if betas is None:
        raise FileError(path, "lacks 'betas', the shape that its poses were registered with")
    if betas.dtype.kind not in "fiu" or betas.ndim not in (1, 2) or not betas.size or not (abs(betas) < MAX_BETA).all():
        raise FileError(path, f"'betas' must be a list of numbers between -{MAX_BETA} and {MAX_BETA}")
    return np.atleast_2d(betas).mean(axis=0, dtype=float)  # some trackers store a row for each frame


def _window(path: PathLike, clip: Clip, start: float, end: float | None) -> slice:
    rate, duration = clip.frame_rate, (len(clip) - 1) / clip.frame_rate
    if rate < MIN_FRAME_RATE:
        raise FileError(path, f"has {rate:g} frames a second; flesh moves too fast for fewer than {MIN_FRAME_RATE:g}")
    end = duration if end is None else min(end, duration)
    if not (start >= 0 and MIN_SECONDS - 1.5 / rate <= end - start <= MAX_SECONDS):
        raise FileError(
            path,
            f"lasts {duration:.2f} s, of which {start:g} to {end:.2f} s would be fitted; "
            f"estimation takes {MIN_SECONDS:g} to {MAX_SECONDS:g} s, chosen with --start and --end",
        )
    return slice(round(start * rate), round(end * rate) + 1)


def _stored_vertices(path: PathLike, model: BodyModel, frame_count: int) -> np.ndarray:
    vertices = read_arrays(path, ["vertices"]).get("vertices")
    if vertices is None:
        raise FileError(path, "has poses but no array 'vertices'; name a folder of registered meshes with --meshes")
    if vertices.dtype.kind not in "fi" or vertices.ndim != 3 or vertices.shape[::2] != (frame_count, 3):
        found = f"{vertices.dtype} of shape {vertices.shape}"
        raise FileError(path, f"'vertices' is {found}, not numbers of shape ({frame_count} frames, vertices, 3)")
    _check_count(path, vertices.shape[1], model)
    return vertices


def _mesh_files(folder: Path, frame_count: int) -> list[Path]:
    """In the order of the numbers in their names, padded or not."""
    if not folder.is_dir():
        raise FileError(folder, "no such folder")
    files = [file for file in folder.iterdir() if file.suffix.lower() in MESH_SUFFIXES and file.name[0] != "."]
    if len(files) != frame_count:
        kinds = ", ".join(MESH_SUFFIXES)
        raise FileError(folder, f"has {len(files)} meshes ({kinds}) for {frame_count} poses; each pose needs one")
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(30), file.name.lower()))


def _mesh_vertices(path: Path, model: BodyModel) -> np.ndarray:
    from fleshfit.scan.reading import read_scan

    points = read_scan(path).points
    _check_count(path, len(points), model)
    return points.astype(np.float32)


def _check_count(path: PathLike, count: int, model: BodyModel) -> None:
    if count != model.vertex_count:
        raise FileError(
            path,
            f"has {count:,} vertices, and the body model {model.name} has {model.vertex_count:,}; "
            "name the model that it was registered to with --model",
        )
