"""What each measurement is, as data: `definitions.yaml`, and any file of the same form that a user adds."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from fleshfit.body.landmarks import open_landmarks
from fleshfit.body.skeleton import BODY_JOINTS
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike, checked_file

DEFINITIONS_FILE = Path(__file__).with_name("definitions.yaml")
MAX_DEFINITIONS_BYTES = 100_000
AXES = {"x": (1.0, 0.0, 0.0), "y": (0.0, 1.0, 0.0), "z": (0.0, 0.0, 1.0)}
# The fields that each kind of measurement needs.
_NEEDS = {"length": ("points",), "girth": ("points", "part"), "extent": ("points", "part", "along"), "volume": ()}


@dataclass(frozen=True)
class Part:
    """The skin that these joints mostly move, on one side of the body or both."""

    joints: tuple[str, ...]
    side: str | None = None
    without: tuple[str, ...] = ()  # skin within `radius` of these landmarks is left out
    radius: float = 0.05


@dataclass(frozen=True)
class Definition:
    name: str
    kind: str  # length, girth, extent or volume
    description: str = ""
    points: tuple[str, ...] = ()  # a length runs through these landmarks; a cut passes through their mean
    along: str | None = None  # x, y or z: a length or an extent counts this axis only
    normal: Any = "y"  # of the cut: x, y, z or three numbers
    part: str | None = None  # the only skin that the cut sees
    density: float | None = None  # kg/m³: turns a volume into a mass
    aliases: tuple[str, ...] = ()
    ansur: tuple[str, ...] = ()  # the ANSUR II columns whose sum corresponds; a leading minus subtracts
    ansur_differs: str | None = None  # how ANSUR's definition differs; None if the two can be equated

    @property
    def quantity(self) -> str:
        return "length" if self.kind != "volume" else "mass" if self.density else "volume"

    @property
    def matches_ansur(self) -> bool:
        return bool(self.ansur) and self.ansur_differs is None

    @property
    def unit_normal(self) -> np.ndarray:
        normal = np.array(AXES[self.normal] if isinstance(self.normal, str) else self.normal, dtype=float)
        return normal / np.linalg.norm(normal)


@dataclass(frozen=True, eq=False)
class Definitions:
    measurements: Mapping[str, Definition]
    parts: Mapping[str, Part]
    landmarks: Mapping[str, Sequence[int]]  # vertices of the open model

    def only(self, names: Sequence[str]) -> Definitions:
        if unknown := [name for name in names if name not in self.measurements]:
            raise FleshfitError(f"unknown measurement {unknown[0]}; the choices are {', '.join(self.measurements)}")
        return dataclasses.replace(self, measurements={name: self.measurements[name] for name in names})


def load_definitions(path: PathLike | None = None) -> Definitions:
    """The built-in definitions, with those in `path` (default: `FLESHFIT_DEFINITIONS`, if set) added."""
    path = path or os.environ.get("FLESHFIT_DEFINITIONS")
    return _extended_once(Path(path), checked_file(path, MAX_DEFINITIONS_BYTES).read_bytes()) if path else _built_in()


@cache
def _built_in() -> Definitions:
    return _extended(Definitions({}, {}, open_landmarks()), DEFINITIONS_FILE, DEFINITIONS_FILE.read_bytes())


@cache
def _extended_once(path: Path, content: bytes) -> Definitions:
    return _extended(_built_in(), path, content)


def _extended(base: Definitions, path: Path, content: bytes) -> Definitions:
    try:
        sections = yaml.safe_load(content)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise FileError(path, f"not valid YAML: {error}") from error
    if not isinstance(sections, dict) or not all(isinstance(section, dict) for section in sections.values()):
        raise FileError(path, "expected named entries under 'measurements:', 'parts:' or 'landmarks:'")
    tables: dict[str, dict] = {name: dict(getattr(base, name)) for name in ("landmarks", "parts", "measurements")}
    if unknown := [key for key in sections if key not in tables]:
        raise FileError(path, f"unknown section '{unknown[0]}'; the choices are {', '.join(tables)}")
    for section, read in (("landmarks", _landmark), ("parts", _part), ("measurements", _measurement)):
        for name, entry in sections.get(section, {}).items():
            try:
                _require(re.fullmatch("[a-z][a-z0-9_]*", str(name)), "a name has small letters, digits and _ only")
                _require(name not in tables[section], "that name is taken")
                tables[section][name] = read(name, entry, tables)
            except (TypeError, ValueError) as error:
                raise FileError(path, f"{section}, {name}: {error}") from error
    return Definitions(**tables)


def _landmark(name: str, entry: Any, tables: dict[str, dict]) -> list[int]:
    ids = entry if isinstance(entry, list) else [entry]
    _require(ids and all(type(vertex) is int and vertex >= 0 for vertex in ids), "expected vertex numbers")
    return ids


def _part(name: str, entry: Any, tables: dict[str, dict]) -> Part:
    part = Part(**_fields(Part, entry, lists=("joints", "without")))
    _require(part.joints, "needs joints")
    for joint in part.joints:
        _choose("joint", joint, BODY_JOINTS)
    _choose("side", part.side or "left", ("left", "right"))
    for point in part.without:
        _choose("landmark", point, tables["landmarks"])
    _require(type(part.radius) in (int, float), "'radius' is a number of metres")
    return part


def _measurement(name: str, entry: Any, tables: dict[str, dict]) -> Definition:
    fields = _fields(Definition, entry, lists=("points", "aliases", "ansur"))
    _choose("kind", fields.get("kind"), _NEEDS)
    definition = Definition(**{**fields, "name": name})
    for field in _NEEDS[definition.kind]:
        _require(getattr(definition, field), f"a {definition.kind} needs '{field}'")
    for point in definition.points:
        _choose("landmark", point, tables["landmarks"])
    if definition.part is not None:
        _choose("part", definition.part, tables["parts"])
    _choose("axis", definition.along or "x", AXES)
    if isinstance(definition.normal, str):
        _choose("axis", definition.normal, AXES)
    else:
        numbers = isinstance(definition.normal, list) and [type(value) in (int, float) for value in definition.normal]
        _require(numbers == [True] * 3 and 0 < np.linalg.norm(definition.normal) < np.inf, "'normal' is no direction")
    if definition.kind == "extent":
        _require(abs(definition.unit_normal @ AXES[str(definition.along)]) < 0.99, "'along' must lie in the cut")
    if definition.density is not None:
        _require(type(definition.density) in (int, float) and 0 < definition.density < np.inf, "bad 'density'")
    taken = {word for known in tables["measurements"].values() for word in (known.name, *known.aliases)}
    _require(not {name, *definition.aliases} & {*taken, "id", "sex"}, "that name or one of its aliases is taken")
    return definition


def _fields(kind: type, entry: Any, lists: Sequence[str]) -> dict[str, Any]:
    _require(isinstance(entry, dict), "expected 'field: value' pairs")
    fields = dict(entry)
    for key, value in entry.items():
        _choose("field", key, [field.name for field in dataclasses.fields(kind)])
        if key in lists:
            fields[key] = tuple(value) if isinstance(value, list) else (value,)
            _require(all(isinstance(word, str) for word in fields[key]), f"'{key}' takes names")
    return fields


def _choose(what: str, value: Any, choices: Any) -> None:
    shown = repr(value) if isinstance(value, (str, int, float)) else "(none)"
    _require(
        isinstance(value, str) and value in choices, f"unknown {what} {shown}; the choices are {', '.join(choices)}"
    )


def _require(condition: Any, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
