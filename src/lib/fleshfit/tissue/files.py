"""The tissue file: TOML with five values for each control point. A reference file has one such table a subject."""

import tomllib
from collections.abc import Mapping
from typing import Any

import numpy as np

from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike, checked_file, write_text
from fleshfit.tissue.control_points import POINT_NAMES
from fleshfit.tissue.parameters import PARAMETERS, UNITS, Tissue

FORMAT_VERSION = 1
MAX_FILE_BYTES = 10_000_000
COLUMNS = [parameter.column for parameter in PARAMETERS]


def save_tissue(path: PathLike, tissue: Tissue) -> None:
    write_text(path, f"{header('tissue')}\n[points]\n{points_text(tissue)}")


def load_tissue(path: PathLike) -> Tissue:
    """Read a tissue file. Control points go by name, so it fits any body on any body model."""
    points = parse_document(path, read_text(path), "tissue", "points")
    try:
        return tissue_from(points)
    except FleshfitError as error:
        raise FileError(path, str(error)) from error


def header(kind: str) -> str:
    columns = ", ".join(f'"{column}"' for column in COLUMNS)
    return f'format = "fleshfit {kind}"\nformat_version = {FORMAT_VERSION}\ncolumns = [{columns}]\n'


def points_text(tissue: Tissue) -> str:
    width = max(map(len, POINT_NAMES))
    rows = (", ".join(f"{value:7.5g}" for value in row) for row in tissue.values / UNITS)
    return "".join(f"{name:{width}} = [{row}]\n" for name, row in zip(POINT_NAMES, rows, strict=True))


def read_text(path: PathLike) -> str:
    try:
        return checked_file(path, MAX_FILE_BYTES).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise FileError(path, "not text in UTF-8; tissue and reference files are TOML, saved as UTF-8") from error
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error


def parse_document(path: PathLike, text: str, kind: str, content: str) -> Any:
    """What stands under the key `content`, in TOML that has this kind's header."""
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileError(path, f"cannot be read as TOML: {error}") from error
    if document.get("format") != f"fleshfit {kind}":
        raise FileError(path, f'not a fleshfit {kind} file: it lacks the line format = "fleshfit {kind}"')
    if (version := document.get("format_version")) != FORMAT_VERSION:
        raise FileError(
            path, f"has format version {version!r:.20}; this fleshfit reads only the number {FORMAT_VERSION}"
        )
    if document.get("columns") != COLUMNS:
        raise FileError(path, f"columns must be {', '.join(COLUMNS)}, in that order")
    if content not in document:
        raise FileError(path, f"has no {content}")
    if unknown := sorted(set(document) - {"format", "format_version", "columns", content}):
        raise FileError(path, f"has the unknown key '{unknown[0]}'")
    return document[content]


def tissue_from(points: Any) -> Tissue:
    if not isinstance(points, Mapping):
        raise FleshfitError("points must be a table with a row for each control point")
    if unknown := [name for name in points if name not in POINT_NAMES]:
        raise FleshfitError(f"unknown control point '{unknown[0]}'; the choices are {', '.join(POINT_NAMES)}")
    if missing := [name for name in POINT_NAMES if name not in points]:
        raise FleshfitError(f"lacks the control point {', '.join(missing)}")
    rows = [numbers(points[name], name) for name in POINT_NAMES]
    for name, row in zip(POINT_NAMES, rows, strict=True):
        if len(row) != len(COLUMNS):
            raise FleshfitError(f"{name} has {len(row)} values for {len(COLUMNS)} columns (decimals take a point)")
    return Tissue(np.array(rows) * UNITS)


def numbers(values: Any, name: str) -> np.ndarray:
    if not isinstance(values, list) or not all(type(value) in (int, float) and abs(value) < 1e30 for value in values):
        raise FleshfitError(f"{name} must be a list of finite numbers")
    return np.array(values, float)
