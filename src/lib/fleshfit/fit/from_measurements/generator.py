"""Bodies from any subset of the measurements. What is not given comes out as is likely for a real person."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from threadpoolctl import ThreadpoolController

from fleshfit.body.model import SEXES, BodyModel, ShapePrior
from fleshfit.body.stored import Body
from fleshfit.core.errors import FleshfitError
from fleshfit.fit.from_measurements.plausibility import Plausibility
from fleshfit.fit.from_measurements.settings import GenerationSettings
from fleshfit.fit.from_measurements.solver import Problem, likeliest_shape
from fleshfit.fit.from_measurements.subspace import measurable_subspace
from fleshfit.measure.definitions import Definitions
from fleshfit.measure.population import populations
from fleshfit.measure.quantities import shown
from fleshfit.measure.tape import Tape

# A measurement is missed if it is off by more than this: a millimetre, or a tenth of a litre or kilogram.
_MISSED_BY = {"length": 1e-3, "volume": 1e-4, "mass": 0.1}


@dataclass(frozen=True, eq=False)
class Generated:
    body: Body
    measurements: Mapping[str, float]  # all of them, read off the body
    problem: str | None  # what could not be had as asked, with the nearest possible values; the body has those


class Generator:
    """Holds what all bodies on one model share."""

    def __init__(
        self, model: BodyModel, settings: GenerationSettings | None = None, definitions: Definitions | None = None
    ) -> None:
        self.settings = settings or GenerationSettings()
        self.tape = Tape(model, definitions)
        # On matrices this small, BLAS threads only wait for each other: a hundredfold loss on a busy machine.
        self._threads = ThreadpoolController()
        with self._threads.limit(limits=1):
            self.populations = populations(self.tape.definitions)
            self._basis, priors = measurable_subspace(self.tape)
            self._quick_tape = self.tape.in_basis(self._basis)
        self._adults = {sex: Plausibility(self.populations[sex], self.settings) for sex in SEXES}
        self._starts = {
            sex: (prior.mean, prior.covariance, *self._quick_tape.linearised(prior.mean))
            for sex, prior in priors.items()
        }

    def generate(self, wanted: Mapping[str, float], sex: str | None = None) -> Generated:
        """The body for `wanted`, in metres, kilograms and cubic metres. With no sex, the values themselves weigh in."""
        possible = self.nearest_possible(wanted, sex)
        shares = self._sex_shares(possible, sex)
        by_sex = [(*self._starts[each], *self.populations[each].expected(possible)) for each in shares]
        mean, covariance, values, jacobian, expected, spreads = (
            sum(share * part for share, part in zip(shares.values(), parts)) for parts in zip(*by_sex)
        )
        names = self.tape.names
        targets = np.array([possible.get(name, value) for name, value in zip(names, expected)])
        given = np.array([name in possible for name in names])
        problem = Problem(self._quick_tape, ShapePrior(mean, covariance), values, jacobian, targets, spreads, given)
        with self._threads.limit(limits=1):
            coefficients = likeliest_shape(problem, self.settings)
        betas = self._basis @ coefficients
        measurements = dict(zip(names, self._quick_tape.of_shape(coefficients).tolist()))
        complaint = self._complaint(wanted, possible, measurements, sex)
        return Generated(Body(self.tape.model, betas, sex=sex), measurements, complaint)

    def nearest_possible(self, wanted: Mapping[str, float], sex: str | None = None) -> dict[str, float]:
        """`wanted` itself, if an adult can have it."""
        self.tape.definitions.only(list(wanted))
        if sex not in (None, *SEXES):
            raise FleshfitError(f"unknown sex '{sex}'; the choices are {', '.join(SEXES)}")
        if unusable := [name for name, value in wanted.items() if not 0 < value < math.inf]:
            raise FleshfitError(f"{unusable[0]} must be a positive number, not {wanted[unusable[0]]}")
        options = [self._adults[each].nearest(wanted) for each in ([sex] if sex else SEXES)]
        return min(options, key=lambda near: sum(abs(math.log(near[name] / wanted[name])) for name in wanted))

    def _sex_shares(self, given: Mapping[str, float], sex: str | None) -> dict[str, float]:
        if sex:
            return {sex: 1.0}
        logs = np.array([self.populations[each].log_likelihood(given) for each in SEXES])
        return dict(zip(SEXES, np.exp(logs - np.logaddexp.reduce(logs))))

    def _complaint(
        self, wanted: Mapping[str, float], possible: Mapping[str, float], reached: Mapping[str, float], sex: str | None
    ) -> str | None:
        quantity = {name: self.tape.definitions.measurements[name].quantity for name in wanted}
        missed = [name for name in wanted if abs(reached[name] - wanted[name]) > _MISSED_BY[quantity[name]]]
        reasons = []
        for name in missed:
            if possible[name] == wanted[name]:
                cause = "is beyond this body model" + (", with the other values" if len(wanted) > 1 else "")
            elif self._is_possible({name: wanted[name]}, sex):
                rivals = [
                    other
                    for other in wanted
                    if other != name and not self._is_possible({name: wanted[name], other: possible[other]}, sex)
                ]
                cause = f"contradicts {' and '.join(rivals[:3]) or 'the other values'}"
            else:
                cause = f"is impossible for {dict(female='a woman', male='a man').get(str(sex), 'an adult')}"
            asked, nearest = shown(wanted[name], quantity[name]), shown(reached[name], quantity[name])
            reasons.append(f"{name} {asked} {cause} (nearest possible: {nearest})")
        return "; ".join(reasons) or None

    def _is_possible(self, values: Mapping[str, float], sex: str | None) -> bool:
        return any(self._adults[each].allows(values) for each in ([sex] if sex else SEXES))


def generate_body(model: BodyModel, wanted: Mapping[str, float], sex: str | None = None) -> Body:
    """One body, or an error that names what is impossible."""
    generated = Generator(model).generate(wanted, sex)
    if generated.problem:
        raise FleshfitError(generated.problem)
    return generated.body
