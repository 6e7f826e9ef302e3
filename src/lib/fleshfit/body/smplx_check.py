"""Our forward pass against the `smplx` package's, on the same arrays. That package is for non-commercial use only."""

from __future__ import annotations

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.core.errors import FleshfitError

TOLERANCE = 1e-5  # m


def smplx_gaps(model: BodyModel, bodies: int = 8, seed: int = 0) -> np.ndarray:
    """Distances (bodies, vertices) in metres between the two forward passes, for random shapes and poses."""
    try:
        from smplx.lbs import lbs
    except ImportError as error:
        raise FleshfitError("this check needs the smplx package: pip install smplx==0.1.28") from error
    import torch

    rng = np.random.default_rng(seed)
    betas = rng.normal(size=(bodies, model.component_count))
    pose = rng.normal(0, 0.4, (bodies, model.joint_count, 3))
    tensors = model.to_torch()
    theirs, _ = lbs(
        torch.tensor(betas),
        torch.tensor(pose).flatten(1),
        tensors.template,
        tensors.shape_dirs,
        tensors.pose_dirs.flatten(0, 1).T,
        tensors.joint_regressor,
        torch.tensor(model.parents),
        tensors.skin_weights,
    )
    return np.linalg.norm(model.shaped(betas).posed(pose).vertices - theirs.numpy(), axis=-1)
