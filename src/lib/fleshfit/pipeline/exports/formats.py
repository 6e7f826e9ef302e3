"""The export formats, and the frame that they all share."""

from collections.abc import Iterable

import numpy as np

from fleshfit.body.model import ShapedBody
from fleshfit.core.errors import FleshfitError

BODY_FORMATS = ("ply", "obj", "glb", "amass")
ANIMATION_FORMATS = ("pc2", "glb", "vtu", "gif")


def chosen(formats: Iterable[str], known: tuple[str, ...]) -> list[str]:
    """The formats asked for, once each. An entry may be a list such as "glb,gif", or "all"."""
    names = [name.strip().lower().lstrip(".") for entry in formats for name in entry.split(",")]
    if unknown := [name for name in names if name not in (*known, "all")]:
        raise FleshfitError(f"unknown export format '{unknown[0]}'; the choices are {', '.join(known)} and all")
    return [name for name in known if name in names or "all" in names]


def floor_lift(body: ShapedBody) -> np.ndarray:
    """What exports add to the library's coordinates: other programs expect the soles at zero, not the body's middle."""
    return np.array([0.0, -body.vertices[:, 1].min(), 0.0])
