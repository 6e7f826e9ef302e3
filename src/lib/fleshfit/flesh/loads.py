"""Things that press on the skin, without friction: a sphere, a plane and a belt.

Each step turns them into a half-space for every skin node near them, in unposed space (`balance.Contacts`).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator
from scipy.spatial import ConvexHull

from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.core.errors import FleshfitError
from fleshfit.core.surface import vertex_areas, vertex_normals
from fleshfit.flesh.balance import Contacts
from fleshfit.flesh.drive import Drive
from fleshfit.flesh.elements import at_nodes
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.flesh.stepping import turned

# The skeleton never yields, so an obstacle that would press deeper than this share of the layer passes through.
DEEPEST_DENT = 0.6
GIVE = 0.001  # m: an obstacle yields like flesh this thick
REACH = 0.01  # m: nodes farther from an obstacle than this are left out of a step
BELT_EDGE_RADIUS = 0.01  # m

HalfSpaces = tuple[np.ndarray, np.ndarray, np.ndarray]  # indices into `Skin.nodes`, unposed normals, gaps


class Skin:
    """The free nodes that can be touched."""

    def __init__(self, layer: Layer, material: Material) -> None:
        body, moving = layer.body, layer.moving_vertices
        mu, lam, *_ = material.constants()
        self.body, self.nodes = body, layer.skin_nodes[moving].astype(np.intp)
        self.rest, self.depths = layer.nodes[self.nodes], layer.thickness[moving]
        self.normals = vertex_normals(body.vertices, body.model.faces)[moving]
        areas = vertex_areas(body.vertices, body.model.faces)[moving]
        self.stiffness = areas * at_nodes(layer, lam + 2 * mu)[self.nodes] / GIVE

    def contacts(self, loads: Sequence[Load], drive: Drive, displacement: np.ndarray) -> Contacts:
        if not loads:
            return Contacts()
        found = [load.half_spaces(self, drive, displacement) for load in loads]
        near, normals, gaps = (np.concatenate(parts) for parts in zip(*found, strict=True))
        facing = -np.einsum("ij,ij->i", normals, self.normals[near])
        gaps = np.minimum(gaps, DEEPEST_DENT * self.depths[near] * facing)
        return Contacts(*(part[facing > 0] for part in (self.nodes[near], normals, gaps, self.stiffness[near])))


class Load(Protocol):
    def half_spaces(self, skin: Skin, drive: Drive, displacement: np.ndarray) -> HalfSpaces: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class _Obstacle:
    path: ArrayLike  # one point, or a point for each of `times`; it waits at both ends
    times: ArrayLike | None = None  # seconds
    joint: str | None = None  # if named, points are given in the T-pose and this joint carries them

    def __post_init__(self) -> None:
        path = _numbers("path", self.path)
        if path.shape[-1:] != (3,) or path.ndim > 2:
            raise FleshfitError("path must be a point [x, y, z] in metres, or a list of points")
        times = np.zeros(1) if self.times is None else _numbers("times", self.times)
        if times.shape != (path.size // 3,) or (np.diff(times) <= 0).any():
            raise FleshfitError("times must rise, with one for each point of the path")
        if self.joint not in (None, *JOINT_INDEX):
            raise FleshfitError(f"unknown joint '{self.joint}'; the choices are {', '.join(JOINT_INDEX)}")

    def point_at(self, time: float) -> np.ndarray:
        if np.size(self.path) == 3:
            return np.ravel(self.path)
        return self._curve(np.clip(time, *self._curve.x[[0, -1]]))

    def half_spaces(self, skin: Skin, drive: Drive, displacement: np.ndarray) -> HalfSpaces:
        """The obstacle's tangent plane nearest to each node, at its last displacement."""
        rotation, shift = np.eye(3), np.zeros(3)
        if self.joint is not None:
            rotation, shift = (
                drive.joint_rotations[JOINT_INDEX[self.joint]],
                drive.joint_shifts[JOINT_INDEX[self.joint]],
            )
        world = (drive.positions + turned(drive.turns, displacement))[skin.nodes]
        distances, normals = self._distances(world - (rotation @ self.point_at(drive.time) + shift), rotation)
        near = np.flatnonzero(distances < REACH)
        normals = np.einsum("nij,ni->nj", drive.turns[skin.nodes[near]], normals[near])
        return near, normals, np.einsum("ij,ij->i", normals, displacement[skin.nodes[near]]) - distances[near]

    def _distances(self, offsets: np.ndarray, rotation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError

    @cached_property
    def _curve(self) -> PchipInterpolator:
        return PchipInterpolator(self.times, self.path)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sphere(_Obstacle):
    """A ball whose centre follows `path`."""

    radius: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_length("radius", self.radius, 0.005, 10)

    def _distances(self, offsets: np.ndarray, rotation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets) + 1e-20)
        return lengths - self.radius, offsets / lengths[:, None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Plane(_Obstacle):
    """A wall or a seat through the point on `path`. It keeps the flesh on the side that `normal` points to."""

    normal: ArrayLike = (0.0, 1.0, 0.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        normal = _numbers("normal", self.normal)
        if normal.shape != (3,) or not normal.any():
            raise FleshfitError("normal must be a direction [x, y, z]")

    def _distances(self, offsets: np.ndarray, rotation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        normal = rotation @ self.normal / np.linalg.norm(self.normal)
        return offsets @ normal, np.broadcast_to(normal, offsets.shape)


@dataclass(frozen=True, eq=False)
class Belt:
    """A band, shorter than the girth under it, that moves with the body. It spans hollows, as a real one does."""

    tightening: float = 0.06  # m taken off the girth
    height: float | None = None  # Y in the T-pose; by default that of the lowest spine joint
    width: float = 0.05

    def __post_init__(self) -> None:
        _check_length("tightening", self.tightening, 0, 0.5)
        _check_length("width", self.width, 0.02, 0.5)
        _check_length("height", self.height or 0, -2.5, 2.5)

    def half_spaces(self, skin: Skin, drive: Drive, displacement: np.ndarray) -> HalfSpaces:
        if skin not in self._fitted:
            self._fitted[skin] = self._fit(skin)
        return self._fitted[skin]

    @cached_property
    def _fitted(self) -> WeakKeyDictionary[Skin, HalfSpaces]:
        return WeakKeyDictionary()

    def _fit(self, skin: Skin) -> HalfSpaces:
        height = skin.body.joints[JOINT_INDEX["spine1"], 1] if self.height is None else self.height
        outside = np.maximum(np.abs(skin.rest[:, 1] - height) - self.width / 2, 0)
        near = np.flatnonzero(outside < 1.5 * BELT_EDGE_RADIUS)
        if len(near) == 0:
            raise FleshfitError("the belt's height is one where the body has no soft flesh")
        edges = skin.body.vertices[skin.body.model.faces[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)]
        edges = edges[np.abs(edges[:, 0, 1] - height) < self.width + 0.1]
        inward, hollows = map(np.array, zip(*(_under_tape(edges, point) for point in skin.rest[near]), strict=True))
        return near, inward, self.tightening / (2 * np.pi) - hollows - outside[near] ** 2 / (2 * BELT_EDGE_RADIUS)


def _under_tape(edges: np.ndarray, point: np.ndarray) -> tuple[np.ndarray, float]:
    """The inward normal and the distance of a tape round `edges` (edges, 2, 3), level with a point on them."""
    start, end = edges[(edges[:, 0, 1] <= point[1]) & (point[1] < edges[:, 1, 1])].transpose(1, 0, 2)
    section = start + (end - start) * (point[1] - start[:, 1:2]) / (end - start)[:, 1:2]
    sides = ConvexHull(section[:, ::2]).equations
    outward = sides[:, :2] @ point[::2] + sides[:, 2]
    x, z, _ = sides[outward.argmax()]
    return np.array([-x, 0, -z]), -outward.max()


def _numbers(name: str, values: ArrayLike) -> np.ndarray:
    try:
        numbers = np.asarray(values, float)
    except TypeError, ValueError:
        numbers = np.array(np.nan)
    if not (np.abs(numbers) < 1e6).all():
        raise FleshfitError(f"{name} must hold numbers only, in metres and seconds")
    return numbers


def _check_length(name: str, value: float, low: float, high: float) -> None:
    if not isinstance(value, int | float) or not low <= value <= high:
        raise FleshfitError(f"{name} is {value!r}, and must be a length in metres from {low:g} to {high:g}")
