"""Blocks of flesh with known answers, and motions for them. They go through the same simulator as a body."""

from collections.abc import Callable
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from fleshfit.body.model import BodyModel
from fleshfit.flesh.layer.mesh import Layer, tet_volumes
from fleshfit.flesh.material import Material
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.flesh.simulation import simulate
from fleshfit.motion.motion import Clip, Motion


def block(thickness: float, width: float, layers: int, columns: int) -> Layer:
    """A square block on one joint, bonded at Y = 0, with the skin's normal along +Y. Its whole surface is the skin."""
    shape = (layers + 1, columns + 1, columns + 1)
    depth, x, z = np.indices(shape).reshape(3, -1)
    nodes = np.stack([width * (x / columns - 0.5), thickness * (1 - depth / layers), width * (z / columns - 0.5)], 1)
    grid = np.arange(len(nodes)).reshape(shape)
    # Six tetrahedra a cell, one for each way along its edges to the opposite corner.
    walks = np.cumsum([(0, *order) for order in permutations((grid[1, 0, 0], grid[0, 1, 0], 1))], axis=1)
    tets = (grid[:-1, :-1, :-1].reshape(-1, 1, 1) + walks).reshape(-1, 4)
    tets = np.where(tet_volumes(nodes, tets)[:, None] > 0, tets, tets[:, [1, 0, 2, 3]])
    count = len(nodes)
    model = BodyModel(
        name="block",
        template=nodes,
        faces=_boundary(tets),
        shape_dirs=np.zeros((count, 3, 1)),
        pose_dirs=np.zeros((count, 3, 0)),
        joint_regressor=np.zeros((1, count)),
        skin_weights=np.ones((count, 1)),
        parents=(-1,),
    )
    depths, normals = np.full(count, thickness), np.tile([0.0, 1.0, 0.0], (len(tets), 1))
    free = count - grid[0].size
    return Layer(model.shaped(), nodes, tets, free, grid.ravel(), normals, model.skin_weights, np.array, depths, depths)


def slab(thickness: float = 0.03, layers: int = 8) -> Layer:
    """A block so wide that the middle of it, `top_centre`, behaves as an endless layer does."""
    return block(thickness, 10_000 * thickness, layers, 2)


def cube(size: float = 0.05, cells: int = 6) -> Layer:
    return block(size, size, cells, cells)


def top_centre(specimen: Layer) -> int:
    """The vertex in the middle of a block's top."""
    return int(np.linalg.norm(specimen.nodes - [0, specimen.nodes[:, 1].max(), 0], axis=1).argmin())


def rigid_motion(
    duration: float,
    shift: Callable[[float], ArrayLike] = lambda time: (0, 0, 0),
    turn: Callable[[float], ArrayLike] = lambda time: (0, 0, 0),
    samples_per_second: float = 1000.0,
) -> Motion:
    """The root's translation and rotation vector as functions of time. By default the body stands still."""
    times = np.arange(round(duration * samples_per_second) + 1) / samples_per_second
    turns, shifts = (np.array([function(time) for time in times], float) for function in (turn, shift))
    return Clip.from_poses(turns[:, None], shifts, samples_per_second).motion("rigid motion")


def jolt(duration: float, distance: ArrayLike, lasting: float) -> Motion:
    """A smooth shift by `distance` (3,) in the first `lasting` seconds, after which the flesh rings freely."""

    def shift(time: float) -> np.ndarray:
        s = min(time / lasting, 1.0)
        return np.multiply(distance, s**4 * (35 - 84 * s + 70 * s**2 - 20 * s**3))

    return rigid_motion(duration, shift)


def preview_cube(material: Material, size: float = 0.05, frame_rate: float = 30.0) -> tuple[np.ndarray, np.ndarray]:
    """A cube of one material, jolted sideways and up: its vertices for 2 s (frames, vertices, 3), and its faces."""
    specimen, frames = cube(size), []
    motion, settings = jolt(2.0, (0.4 * size, 0.2 * size, 0), 0.25), SimulationSettings(frame_rate, 240)
    simulate(specimen, material, motion, settings, on_frame=lambda frame: frames.append(frame.skin))
    used, faces = np.unique(specimen.body.model.faces, return_inverse=True)
    return np.array(frames)[:, used], faces.reshape(-1, 3)


def _boundary(tets: np.ndarray) -> np.ndarray:
    faces = tets[:, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]].reshape(-1, 3)
    _, first, counts = np.unique(np.sort(faces, axis=1), axis=0, return_index=True, return_counts=True)
    return faces[first[counts == 1]]
