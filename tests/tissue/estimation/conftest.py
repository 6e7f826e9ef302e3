from dataclasses import replace

import numpy as np
import pytest

from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.body.stored import Body
from fleshfit.flesh.layer.build import LayerSettings
from fleshfit.flesh.settings import SimulationSettings
from fleshfit.motion.loading import load_motion
from fleshfit.tissue.control_points import POINT_NAMES, control_vertices
from fleshfit.tissue.estimation.synthetic import hidden_tissue, simulated_sequence
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.published import published_tissue


@pytest.fixture(scope="session")
def body(model):
    """Soft round the left buttock only, which is quick to simulate: all other skin is bound to the rigid head."""
    centre = model.template[control_vertices(model)[0, POINT_NAMES.index("gluteal_fold")]]
    weights = model.skin_weights.copy()
    weights[np.linalg.norm(model.template - centre, axis=1) > 0.16] = np.eye(model.joint_count)[JOINT_INDEX["head"]]
    return Body(replace(model, skin_weights=weights), np.zeros(10))


@pytest.fixture(scope="session")
def start():
    return published_tissue(25, 1)


@pytest.fixture(scope="session")
def hidden(body, start):
    """The true flesh, on another mesh than estimation uses."""
    tissue = hidden_tissue(start.edited(thickness=0.85 * start["thickness"]), np.random.default_rng(0))
    return make_flesh(body, tissue, LayerSettings(segments=2, deep_segments=3))


@pytest.fixture(scope="session")
def sequence(body, hidden):
    """1.3 s of running, begun in mid-stride, without noise."""
    motion = load_motion("run", body.shaped).trimmed(0, 1.5)
    return simulated_sequence(body, hidden, motion, SimulationSettings(60, 180), skipped_seconds=0.2)
