"""Between shapes of the open model and the traits that published tissue figures are given by: sex and body mass."""

from functools import cache

import numpy as np

from fleshfit.body.model import SEXES
from fleshfit.body.open_model import open_model
from fleshfit.fit.from_measurements.generator import Generator
from fleshfit.measure.tape import Tape

_SEX_COMPONENTS = 10


def likely_shape(sex: str, height: float, index: float) -> np.ndarray:
    """The most likely shape of this sex, height and body mass index, or the nearest that an adult can have."""
    return _generator().generate({"height": height, "mass": index * height**2}, sex).body.betas


def body_mass_index(betas: np.ndarray) -> float:
    height, mass = _scales().of_shape(betas)
    return float(mass / height**2)


def femaleness(betas: np.ndarray) -> float:
    """Fisher's discriminant on the leading components: 0 at the mean man and past him, 1 at the mean woman and past."""
    women, men = (open_model().shape_prior(sex) for sex in SEXES)
    leading = slice(_SEX_COMPONENTS)
    gap = (women.mean - men.mean)[leading]
    axis = np.linalg.solve((women.covariance + men.covariance)[leading, leading], gap)
    return float(np.clip((betas - men.mean)[leading] @ axis / (gap @ axis), 0, 1))


@cache
def _generator() -> Generator:
    return Generator(open_model())


@cache
def _scales() -> Tape:
    return Tape(open_model()).only(["height", "mass"])
