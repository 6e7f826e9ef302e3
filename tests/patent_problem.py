"""A small problem for the patent's fit. It is also imported in PyTorch3D's environment."""

import numpy as np
import torch

from fleshfit.body.keypoints import Keypoints, keypoint_map
from fleshfit.core.arrays import to_numpy
from fleshfit.fit.patent.loss import Unknowns
from fleshfit.fit.patent.problem import Problem
from fleshfit.fit.patent.settings import PatentSettings

TARGETS = {"height": 1.676, "waist": 0.85, "hip_at_crotch": 0.92}


def true_keypoints(model, joints, vertices):
    places = keypoint_map(model)
    ones = np.ones(len(places.names))
    return Keypoints(places.names, places.positions(joints, vertices), ones, 0 * ones, 7 * ones)


def small_problem(model, **settings):
    from sample_scans import upright_sample  # the scan readers need a later Python

    points, truth = upright_sample("table4_man")
    keypoints = true_keypoints(model, truth["joints"], truth["vertices"])
    return Problem(model, points[:8000], keypoints, TARGETS, PatentSettings(**{"points": 600, **settings}))


def somewhere(loss):
    """Unknowns at which every term has a value and a slope."""
    rng = np.random.default_rng(0)
    start, sizes = loss.start()._asdict(), {"angles": 0.25, "betas": 0.5, "translation": 0.02}
    moved = (at + torch.tensor(rng.normal(0, sizes[name], at.shape)).to(at) for name, at in start.items())
    return Unknowns(*(values.detach().requires_grad_() for values in moved))


def terms_and_gradients(loss, stage=2):
    """The four terms, and a row of derivatives for each."""
    unknowns = somewhere(loss)
    terms = loss.terms(unknowns, stage)
    rows = [torch.autograd.grad(term, unknowns, retain_graph=True) for term in terms]
    return to_numpy(terms), np.array([to_numpy(torch.cat([part.ravel() for part in row])) for row in rows])
