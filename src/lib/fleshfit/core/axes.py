"""The six directions along a file's axes, by the names that options and reports use."""

from __future__ import annotations

import numpy as np

from fleshfit.core.errors import FleshfitError

AXES = {
    sign + name: side * np.eye(3)[index] for index, name in enumerate("xyz") for sign, side in (("+", 1), ("-", -1))
}


def axis_named(name: str) -> np.ndarray:
    """The unit vector for `z`, `+Z`, `-y` and the like."""
    key = name.strip().lower().replace("−", "-").rjust(2, "+")
    if key not in AXES:
        raise FleshfitError(f"unknown axis '{name}'; the choices are {', '.join(AXES)}")
    return AXES[key]
