"""Synthetic scans with known truth: what a scanner would see of a body, with noise and holes."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import trimesh

from fleshfit.core.units import METRES_PER_UNIT
from fleshfit.synthesis.adults import Adult
from fleshfit.view.raster import rasterise
from fleshfit.view.render import Camera

# (azimuth, elevation) in degrees: a booth's ring of sensors at three heights.
ALL_ROUND = tuple(product(range(0, 360, 45), (-35, 0, 40)))
_VISIBLE_DEPTH = 0.006  # m behind the nearest surface
_SLACK = 0.015  # radians of extra turn on each of Anny's 104 bones


@dataclass(frozen=True, eq=False)
class SyntheticScan:
    points: np.ndarray  # (n, 3), in the scan's own axes and unit
    vertices: np.ndarray  # the true posed skin, in metres with Y up, numbered as the open model's
    joints: np.ndarray  # its 24 joints
    to_scan: np.ndarray  # (4, 4), from those to the scan's axes and unit
    unit: str


def scan_of(
    adult: Adult,
    pose: np.ndarray,
    rng: np.random.Generator,
    count: int = 200_000,
    noise: float = 0.002,
    holes: int = 8,
    random_frame: bool = True,
) -> SyntheticScan:
    """Scan an Anny adult, posed by Anny's own rig from up to 24 rotation vectors, in random axes and unit."""
    rig = adult.body.rig
    slack = rng.normal(0, _SLACK, (len(rig.bones), 3))
    vertices, joints = adult.body.posed(np.pad(pose, ((0, len(adult.joints) - len(pose)), (0, 0))), slack)
    points = sensed_points(vertices, rig.faces, rng, count, noise, holes)
    unit, to_scan = _random_frame(rng) if random_frame else ("m", np.eye(4))
    return SyntheticScan(trimesh.transform_points(points, to_scan), vertices, joints, to_scan, unit)


def sensed_points(
    vertices: np.ndarray,
    faces: np.ndarray,
    rng: np.random.Generator,
    count: int,
    noise: float = 0.002,
    holes: int = 8,
    views: tuple[tuple[float, float], ...] = ALL_ROUND,
) -> np.ndarray:
    """Up to `count` points seen from `views`, less round holes 4-12 cm wide, with `noise` (m) on each axis."""
    mesh = trimesh.Trimesh(vertices, faces, process=False)
    oversampling = 1.5 if len(views) > 2 else 3
    points = trimesh.sample.sample_surface(mesh, int(count * oversampling), seed=int(rng.integers(1 << 31)))[0]
    hidden = np.arange(len(points))
    for azimuth, elevation in views:
        hidden = hidden[~_visible(points[hidden], vertices, faces, Camera.framing(vertices, azimuth, elevation, 700))]
    points = np.delete(np.asarray(points), hidden, axis=0)
    for centre, radius in zip(rng.choice(points, holes), rng.uniform(0.02, 0.06, holes), strict=True):
        points = points[((points - centre) ** 2).sum(1) > radius**2]
    return points[:count] + rng.normal(0, noise, points[:count].shape)


def _visible(points: np.ndarray, vertices: np.ndarray, faces: np.ndarray, camera: Camera) -> np.ndarray:
    nothing = np.zeros((len(vertices), 0), np.float32)
    _, nearest = rasterise(camera.project(vertices), faces, nothing, camera.height, camera.width)
    column, row, nearness = camera.project(points).T
    return (
        nearness
        > nearest[row.round().astype(int), column.round().astype(int)] - _VISIBLE_DEPTH * camera.pixels_per_metre
    )


def _random_frame(rng: np.random.Generator) -> tuple[str, np.ndarray]:
    """Any of the six axis directions up, any heading, any origin and any unit."""
    up = np.eye(3)[rng.integers(3)] * rng.choice([-1, 1])
    heading = trimesh.transformations.rotation_matrix(rng.uniform(0, 2 * np.pi), [0, 1, 0])
    to_scan = trimesh.geometry.align_vectors([0, 1, 0], up) @ heading
    to_scan[:3, 3] = rng.uniform(-1.5, 1.5, 3)
    unit = str(rng.choice(list(METRES_PER_UNIT)))
    to_scan[:3] /= METRES_PER_UNIT[unit]
    return unit, to_scan
