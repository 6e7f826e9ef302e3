"""L-BFGS with a strong Wolfe line search, in the patent's two stages."""

from __future__ import annotations

import time

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from fleshfit.body.stored import Body
from fleshfit.core.arrays import to_numpy
from fleshfit.fit.patent.loss import PatentLoss, Unknowns
from fleshfit.fit.patent.problem import PatentFit, Problem

# The loss counts as falling while it loses at least this share of itself.
_MIN_FALL = 1e-5
_MAX_SEARCH_EVALUATIONS = 25


def solve(problem: Problem, backend: str) -> PatentFit:
    started = time.perf_counter()
    loss = PatentLoss(problem, backend)
    unknowns = loss.start()
    iterations = problem.settings.iterations
    losses, stages, evaluations = [], [], 0
    for number, count in ((1, iterations // 2), (2, iterations - iterations // 2)):
        stage = _Stage(loss, unknowns, number)
        rows = stage.run(count)
        losses += rows
        stages += [number] * len(rows)
        evaluations += stage.evaluations
    angles, betas, translation = (to_numpy(values).astype(float) for values in unknowns)
    body = Body(problem.model, betas, Rotation.from_euler("xyz", angles).as_rotvec(), translation)
    return PatentFit(
        body, np.array(losses, float), np.array(stages), evaluations, time.perf_counter() - started, backend
    )


class _Stage:
    """The objective changes between the stages, so each has its own memory of curvature."""

    def __init__(self, loss: PatentLoss, unknowns: Unknowns, number: int) -> None:
        self.loss, self.unknowns, self.number = loss, unknowns, number
        self.evaluations = 0
        self._known: dict[bytes, tuple[torch.Tensor, tuple[torch.Tensor, ...]]] = {}

    def run(self, iterations: int) -> list[np.ndarray]:
        settings = self.loss.settings
        optimiser = torch.optim.LBFGS(
            self.unknowns,
            lr=settings.learning_rate,
            max_iter=settings.updates_per_iteration,
            max_eval=settings.updates_per_iteration * _MAX_SEARCH_EVALUATIONS,
            line_search_fn="strong_wolfe",
        )
        rows = [to_numpy(self._terms())]
        for _ in range(iterations):
            optimiser.step(lambda: self._terms().sum())
            rows.append(to_numpy(self._terms()))
            if len(rows) > settings.patience and rows[-1].sum() >= (1 - _MIN_FALL) * rows[-1 - settings.patience].sum():
                break
        return rows

    def _terms(self) -> torch.Tensor:
        """The terms at the present values, leaving their gradient. A step asks again for the last one's end."""
        key = b"".join(to_numpy(values).tobytes() for values in self.unknowns)
        if key not in self._known:
            with torch.enable_grad():
                terms = self.loss.terms(self.unknowns, self.number)
                self._known[key] = terms.detach(), torch.autograd.grad(terms.sum(), self.unknowns)
            self.evaluations += 1
        terms, gradients = self._known[key]
        for values, gradient in zip(self.unknowns, gradients):
            values.grad = gradient.contiguous()
        return terms
