"""Choosing the body model: the open one shipped here, or a user's own file."""

from __future__ import annotations

from fleshfit.body.model import BodyModel
from fleshfit.body.open_model import open_model
from fleshfit.core.files import PathLike


def load_model(path: PathLike | None = None) -> BodyModel:
    """The open model, or the SMPL, SMPL+H or SMPL-X model in `path`."""
    if path is None:
        return open_model()
    from fleshfit.body.smpl_file import read_smpl_file

    return read_smpl_file(path)
