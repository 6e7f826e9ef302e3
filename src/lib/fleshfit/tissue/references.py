"""Reference subjects: shapes whose tissue is known, and their file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.body.open_model import open_model
from fleshfit.body.stored import Body
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike, write_text
from fleshfit.tissue.distance import open_shape
from fleshfit.tissue.files import header, numbers, parse_document, points_text, read_text, tissue_from
from fleshfit.tissue.parameters import Tissue

SHIPPED_FILE = Path(__file__).with_name("references.toml")
MAX_SUBJECTS = 1000
_MAX_BETA = 100
_KEYS = ("name", "source", "model", "betas", "points")


@dataclass(frozen=True, eq=False)
class Reference:
    name: str
    betas: np.ndarray  # all of the open model's coefficients
    tissue: Tissue
    source: str = ""  # where the tissue values come from

    @classmethod
    def of(cls, name: str, body: Body, tissue: Tissue, source: str = "") -> Reference:
        """For a body on any model."""
        return cls(name, open_shape(body), tissue, source)


@cache
def shipped_references() -> tuple[Reference, ...]:
    """Synthetic: built from published figures by `fleshfit.tissue.shipped`."""
    return load_references(SHIPPED_FILE)


def load_references(path: PathLike, model: BodyModel | None = None) -> tuple[Reference, ...]:
    """Each subject's shape must be on the open model or on `model`."""
    return _parsed(path, read_text(path), model)


def save_references(path: PathLike, references: Sequence[Reference]) -> None:
    _write_checked(path, header("references") + "".join(map(_subject_text, references)))


def add_reference(
    path: PathLike, reference: Reference, model: BodyModel | None = None, replacing: Reference | None = None
) -> None:
    """Append a subject, leaving the rest of the file as it was typed. A missing file is created.

    The subject `replacing` is taken out, if its entry is still laid out as it was written.
    """
    from filelock import FileLock

    path = Path(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):
            text = read_text(path) if path.exists() else header("references")
            kept = text.replace(_subject_text(replacing), "") if replacing else text
            _write_checked(path, kept.rstrip("\n") + "\n" + _subject_text(reference), model)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror or error}") from error


def _write_checked(path: PathLike, text: str, model: BodyModel | None = None) -> None:
    _parsed(path, text, model)
    write_text(path, text)


def _subject_text(reference: Reference) -> str:
    texts = {"name": reference.name, "source": reference.source, "model": open_model().name}
    if not all(text.isprintable() for text in texts.values()):
        raise FleshfitError(f"the name and source of subject {reference.name!r} must each be one line of plain text")
    lines = "".join(f"{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in texts.items())
    betas = ", ".join(f"{beta:.6g}" for beta in np.trim_zeros(reference.betas, "b"))
    listed = fill(betas, 118, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    return f"\n[[subjects]]\n{lines}betas = [\n{listed}\n]\n\n[subjects.points]\n{points_text(reference.tissue)}"


def _parsed(path: PathLike, text: str, model: BodyModel | None) -> tuple[Reference, ...]:
    entries = parse_document(path, text, "references", "subjects")
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise FileError(path, "needs at least one subject, each starting with a line [[subjects]]")
    if len(entries) > MAX_SUBJECTS:
        raise FileError(path, f"has {len(entries):,} subjects; the limit is {MAX_SUBJECTS:,}")
    references: dict[str, Reference] = {}
    for number, entry in enumerate(entries, 1):
        try:
            reference = _reference(entry, model or open_model())
            if references.setdefault(reference.name, reference) is not reference:
                raise FleshfitError("an earlier subject has that name")
        except FleshfitError as error:
            raise FileError(path, f"subject {number} ({entry.get('name', 'no name')!s:.60}): {error}") from error
    return tuple(references.values())


def _reference(entry: dict[str, Any], model: BodyModel) -> Reference:
    entry = {"source": "", **entry}
    if missing := [key for key in _KEYS if key not in entry]:
        raise FleshfitError(f"lacks {', '.join(missing)}")
    if unknown := [key for key in entry if key not in _KEYS]:
        raise FleshfitError(f"has the unknown key '{unknown[0]}'")
    if not all(isinstance(entry[key], str) for key in ("name", "source", "model")):
        raise FleshfitError("name, source and model must be text in quotes")
    models = {known.name: known for known in (model, open_model())}
    if entry["model"] not in models:
        raise FleshfitError(f"made for body model {entry['model']}, not {' or '.join(models)}")
    own, betas = models[entry["model"]], numbers(entry["betas"], "betas")
    if len(betas) > own.component_count:
        raise FleshfitError(f"has {len(betas)} betas, and {own.name} has {own.component_count} components")
    if np.abs(betas).max(initial=0) > _MAX_BETA:
        raise FleshfitError(f"has a beta of {np.abs(betas).max():g} standard deviations")
    return Reference.of(
        entry["name"], Body(own, betas if len(betas) else np.zeros(1)), tissue_from(entry["points"]), entry["source"]
    )
