"""One person's body, and its file `body.npz`."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fleshfit.body.loading import load_model
from fleshfit.body.model import SEXES, BodyModel, PosedBody, ShapedBody
from fleshfit.core.archives import read_versioned, write_versioned
from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Body:
    """A shape, and for a fit also the pose, the free offsets and the way back to the scan's own frame."""

    model: BodyModel
    betas: np.ndarray  # (up to components,)
    pose: np.ndarray | None = None  # (joints, 3) rotation vectors
    translation: np.ndarray | None = None  # (3,)
    offsets: np.ndarray | None = None  # (vertices, 3), added in the T-pose
    to_scan: np.ndarray | None = None  # (4, 4), from the posed body to the scan's axes and unit
    sex: str | None = None

    @cached_property
    def shaped(self) -> ShapedBody:
        """In the T-pose, with the free offsets."""
        return self.model.shaped(self.betas, self.offsets)

    def posed(self, with_offsets: bool = True) -> PosedBody:
        shaped = self.shaped if with_offsets else self.model.shaped(self.betas)
        return shaped.posed(np.zeros((1, 3)) if self.pose is None else self.pose, self.translation)


def save_body(path: PathLike, body: Body) -> None:
    parts = {
        "model": body.model.name,
        "model_file": body.model.source,
        "sex": body.sex,
        **{name: getattr(body, name) for name in _array_shapes(body.model)},
    }
    write_versioned(path, "body", FORMAT_VERSION, {name: part for name, part in parts.items() if part is not None})


def load_body(path: PathLike, model: BodyModel | PathLike | None = None) -> Body:
    """Read a body. `model` is needed only if the body is on a user's model file that has since moved."""
    stored = read_versioned(path, "body", FORMAT_VERSION, required=("model", "betas"))
    if model is None and "model_file" in stored:
        model = str(stored["model_file"])
        if not os.path.isfile(model):  # noqa: PTH113 (unlike Path's, it is False for any malformed name)
            raise FileError(path, f"its body model is no longer at {model}; name the file with --model")
    if not isinstance(model, BodyModel):
        model = load_model(model)
    if str(stored["model"]) != model.name:
        raise FileError(path, f"made with body model {stored['model']}, not {model.name}; name its file with --model")
    arrays = {name: stored[name] for name in _array_shapes(model) if name in stored}
    for name, array in arrays.items():
        shape = _array_shapes(model)[name]
        may_be_short = name in ("betas", "pose") and array.ndim > 0 and 0 < len(array) <= shape[0]
        if array.shape != ((len(array), *shape[1:]) if may_be_short else shape):
            raise FileError(path, f"'{name}' has shape {array.shape}, where the model has {shape}")
        if array.dtype.kind not in "fi" or not np.isfinite(array).all():
            raise FileError(path, f"'{name}' holds values that are not finite numbers")
    sex = str(stored["sex"]) if "sex" in stored else None
    if sex not in (None, *SEXES):
        raise FileError(path, f"unknown sex '{sex}'")
    return Body(model, sex=sex, **{name: array.astype(float) for name, array in arrays.items()})


def _array_shapes(model: BodyModel) -> dict[str, tuple[int, ...]]:
    return {
        "betas": (model.component_count,),
        "pose": (model.joint_count, 3),
        "translation": (3,),
        "offsets": (model.vertex_count, 3),
        "to_scan": (4, 4),
    }
