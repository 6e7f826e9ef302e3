"""Lets one formula serve NumPy arrays (quick to import) and torch tensors (differentiable, on any device)."""

from __future__ import annotations

from typing import Any

import numpy as np

# A NumPy array or a torch tensor.
Array = Any


def namespace(array: Array) -> Any:
    """The `numpy` or `torch` module, for the functions that the two spell alike."""
    if isinstance(array, (np.ndarray, np.generic)):
        return np
    import torch

    return torch


def like(values: Any, reference: Array) -> Array:
    """`values` with the library, number type and device of `reference`."""
    if isinstance(reference, (np.ndarray, np.generic)):
        return np.asarray(values, dtype=reference.dtype)
    return namespace(reference).as_tensor(values, dtype=reference.dtype, device=reference.device)


def to_numpy(array: Array) -> np.ndarray:
    return np.asarray(array.detach().cpu() if hasattr(array, "detach") else array)
