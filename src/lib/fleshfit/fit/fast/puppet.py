"""A body model as the optimiser needs it. Made once for each model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.fit.fast.matching import SkinWalker
from fleshfit.fit.fast.nodes import Nodes, Rigged, nodes_of, spread_nodes
from fleshfit.fit.fast.priors import PosePrior, ShapeTerm
from fleshfit.fit.fast.state import Quadratic, State

COARSE_COMPONENTS = 32
COARSE_SPACING = 0.06
FINE_SPACING = 0.02
HAND_SPACING = 0.03
ELBOWS = (JOINT_INDEX["left_elbow"], JOINT_INDEX["right_elbow"])
HANDS = (JOINT_INDEX["left_wrist"], JOINT_INDEX["right_wrist"])


@dataclass(frozen=True, eq=False)
class Puppet:
    model: BodyModel
    skin: Rigged
    coarse: Nodes
    fine: Nodes
    hands: Nodes  # with the forearms
    walker: SkinWalker
    pose_prior: PosePrior
    coarse_shape: ShapeTerm
    shape: ShapeTerm

    def priors(self, state: State) -> Quadratic:
        shape = self.shape if len(state.betas) == len(self.shape.mean) else self.coarse_shape
        return self.pose_prior.term(state) + shape.term(state)

    def usual_state(self) -> State:
        return State(np.zeros(3), self.pose_prior.usual.copy(), self.coarse_shape.mean.copy())


@lru_cache(maxsize=3)
def puppet_of(model: BodyModel, sex: str | None = None, components: int | None = None) -> Puppet:
    used = model.truncated(components) if components else model
    few = min(COARSE_COMPONENTS, used.component_count)
    skin = Rigged.of_model(used)
    return Puppet(
        model,
        skin,
        spread_nodes(model, skin, COARSE_SPACING, few),
        spread_nodes(model, skin, FINE_SPACING),
        nodes_of(spread_nodes(model, skin, HAND_SPACING, few), ELBOWS + HANDS, few),
        SkinWalker(model.faces),
        PosePrior.of_model(model),
        ShapeTerm.of_model(model, sex, few),
        ShapeTerm.of_model(model, sex, used.component_count),
    )
