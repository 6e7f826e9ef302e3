import numpy as np
import pytest

from fleshfit.body.model import SEXES
from fleshfit.measure.ansur import load_ansur
from fleshfit.measure.tape import Tape

CORE = ["height", "crotch_height", "arm_span", "chest", "waist", "hip", "thigh", "neck", "calf"]


@pytest.mark.parametrize("sex", SEXES)
def test_random_bodies_are_distributed_as_the_people_left_out_of_the_model(model, public, sex):
    survey, tape = load_ansur(), Tape(model).only(CORE)
    unseen = survey.held_out & (survey.sex == sex)
    people = np.array([survey.total(each.ansur)[unseen] for each in tape.definitions.measurements.values()])
    drawn = np.array([tape.of_shape(betas) for betas in model.shape_prior(sex).sample(np.random.default_rng(0), 800)]).T
    # The 398 held-out women are themselves 8% more varied in height than the other women.
    assert np.abs((drawn.mean(1) - people.mean(1)) / people.std(1)).max() < 0.25
    np.testing.assert_allclose(drawn.std(1), people.std(1), rtol=0.2)
    np.testing.assert_allclose(np.corrcoef(drawn), np.corrcoef(people), atol=0.15)
