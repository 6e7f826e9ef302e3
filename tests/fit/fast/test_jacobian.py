import numpy as np
import pytest

from fleshfit.body.loading import load_model
from fleshfit.fit.fast.nodes import Rigged
from fleshfit.fit.fast.priors import PosePrior, ShapeTerm
from fleshfit.fit.fast.state import State


def random_state(model, rng):
    return State(rng.normal(size=3), rng.normal(0, 0.5, (model.joint_count, 3)), rng.normal(size=model.component_count))


@pytest.mark.parametrize("layout", [None, "smplx"])
def test_jacobian_equals_finite_differences_of_the_forward_pass(layout, request):
    model = load_model(layout and request.getfixturevalue("smpl_files")[layout])
    rng = np.random.default_rng(0)
    state, vertices = random_state(model, rng), rng.choice(model.vertex_count, 300, replace=False)
    directions = rng.normal(size=(300, 2, 3))
    placed = Rigged.of_model(model).subset(vertices).placed(state)
    jacobian = placed.jacobian(directions)

    def along(state):
        positions = model.shaped(state.betas).posed(state.pose, state.translation).vertices[vertices]
        return np.einsum("ndx,nx->nd", directions, positions).ravel()

    np.testing.assert_allclose(np.einsum("ndx,nx->nd", directions, placed.positions).ravel(), along(state), atol=1e-4)
    for block in (slice(0, 3), slice(3, state.first_beta), slice(state.first_beta, None)):
        step = np.zeros(state.size)
        step[block] = 1e-5 * rng.normal(size=len(step[block]))
        expected = (along(state.moved(step)) - along(state.moved(-step))) / 2
        assert np.linalg.norm(jacobian @ step - expected) < 1e-4 * np.linalg.norm(expected)


def test_prior_gradients_equal_finite_differences(model):
    rng = np.random.default_rng(1)
    state = random_state(model, rng)
    step = 1e-7 * rng.normal(size=state.size)
    for prior in (PosePrior.of_model(model), ShapeTerm.of_model(model, "female", model.component_count)):
        change = (prior.term(state.moved(step)).cost - prior.term(state.moved(-step)).cost) / 2
        assert 2 * prior.term(state).gradient @ step == pytest.approx(change, rel=1e-4)


def test_elbows_bend_forward_on_both_sides(model):
    prior, hands = PosePrior.of_model(model), [20, 21]
    pose = np.zeros((model.joint_count, 3))
    pose[18, 1], pose[19, 1] = -1.5, 1.5
    assert (model.shaped().posed(pose).joints[hands, 2] > model.shaped().joints[hands, 2] + 0.1).all()
    assert not prior.excess(pose).any()
    assert prior.excess(-pose)[[18, 19], 1].all()
