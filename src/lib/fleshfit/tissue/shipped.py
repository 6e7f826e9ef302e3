"""Builds the shipped reference subjects: `python -m fleshfit.tissue.shipped`. Run it when the open model changes."""

import itertools

import numpy as np

from fleshfit.body.model import SEXES
from fleshfit.body.open_model import open_model
from fleshfit.tissue.published import published_tissue
from fleshfit.tissue.references import SHIPPED_FILE, Reference, save_references
from fleshfit.tissue.sampling import farthest_shapes
from fleshfit.tissue.traits import body_mass_index, likely_shape

_HEIGHTS = {"female": (1.50, 1.63, 1.78), "male": (1.61, 1.76, 1.94)}
_BODY_MASS_INDICES = (17, 25, 33, 42)
_SAMPLES_PER_SEX = 12
_CANDIDATES = 300
_SOURCE = "synthetic: from published tissue figures by sex and BMI, and from nobody's 4D scans"


def build_references() -> list[Reference]:
    """A grid of sex, height and BMI, and then the sampler's choice of other builds."""
    references = []
    for sex in SEXES:
        grid = itertools.product(_HEIGHTS[sex], _BODY_MASS_INDICES)
        shapes = {f"{sex}_{100 * tall:.0f}cm_bmi{index}": likely_shape(sex, tall, index) for tall, index in grid}
        candidates = open_model().shape_prior(sex).sample(np.random.default_rng(0), _CANDIDATES)
        samples = farthest_shapes(candidates, _SAMPLES_PER_SEX, np.array(list(shapes.values())))
        shapes |= {f"{sex}_sample{number}": betas for number, betas in enumerate(samples, 1)}
        for name, betas in shapes.items():
            tissue = published_tissue(body_mass_index(betas), sex == "female")
            references.append(Reference(name, betas.round(2), tissue, _SOURCE))
    return references


if __name__ == "__main__":
    save_references(SHIPPED_FILE, build_references())
