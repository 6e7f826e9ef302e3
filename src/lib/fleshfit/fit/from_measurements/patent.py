"""The patent's recipe for a body from measurements: L-BFGS on their squared errors from β = 0, with no prior."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import torch

from fleshfit.body.model import BodyModel
from fleshfit.body.stored import Body
from fleshfit.fit.from_measurements.settings import GenerationSettings
from fleshfit.measure.definitions import Definitions
from fleshfit.measure.tape import Tape


def generate_by_patent(
    model: BodyModel,
    wanted: Mapping[str, float],
    settings: GenerationSettings | None = None,
    definitions: Definitions | None = None,
) -> Body:
    """Nothing keeps the result human. Pass `model.truncated(10)` for the patent's ten components."""
    settings = settings or GenerationSettings()
    tape = Tape(model, definitions).only(list(wanted))
    targets = np.array(list(wanted.values()))
    betas = torch.zeros(model.component_count, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [betas], settings.patent_learning_rate, max_iter=settings.patent_iterations, line_search_fn="strong_wolfe"
    )

    def loss() -> float:
        values, jacobian = tape.linearised(betas.detach().numpy())
        errors = values - targets
        betas.grad = torch.from_numpy(2 * settings.patent_weight * errors @ jacobian)
        return settings.patent_weight * float(errors @ errors)

    optimiser.step(loss)
    return Body(model, betas.detach().numpy())
