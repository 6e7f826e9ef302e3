"""The loads file: TOML with any number of [[belt]], [[sphere]] and [[plane]] tables, in metres and seconds."""

import tomllib
from dataclasses import replace

from fleshfit.body.model import ShapedBody
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike
from fleshfit.core.settings import settings_from
from fleshfit.flesh.loads import Belt, Load, Plane, Sphere
from fleshfit.pipeline.exports.formats import floor_lift
from fleshfit.tissue.files import read_text

KINDS: dict[str, type[Belt | Sphere | Plane]] = {"belt": Belt, "sphere": Sphere, "plane": Plane}
MAX_LOADS = 100


def read_loads(path: PathLike) -> list[Belt | Sphere | Plane]:
    """The loads as the file gives them: with heights above the floor, as in the exports."""
    try:
        document = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise FileError(path, f"cannot be read as TOML: {error}") from error
    tables = [
        (name, table) for name, value in document.items() for table in (value if type(value) is list else [value])
    ]
    if not 0 < len(tables) <= MAX_LOADS:
        raise FileError(path, f"has {len(tables)} loads, and must have from 1 to {MAX_LOADS}")
    loads = []
    for number, (name, table) in enumerate(tables, 1):
        if name not in KINDS or not isinstance(table, dict):
            raise FileError(path, f"'{name}' is no load: begin each with {', '.join(f'[[{kind}]]' for kind in KINDS)}")
        try:
            if name != "belt" and "path" not in table:
                raise FleshfitError("lacks path = [x, y, z]")
            loads.append(settings_from(KINDS[name], table))
        except FleshfitError as error:
            raise FileError(path, f"load {number} ({name}): {error}") from error
    return loads


def load_loads(path: PathLike, body: ShapedBody) -> list[Load]:
    """The file's loads in the library's coordinates, whose origin is inside the body."""
    lift = floor_lift(body)
    return [
        replace(load, height=None if load.height is None else load.height - lift[1])
        if isinstance(load, Belt)
        else replace(load, path=load.path - lift)
        for load in read_loads(path)
    ]
