"""Bodies from any subset of the measurements. What is not given comes out as is likely for a real person."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from threadpoolctl import ThreadpoolController

from fleshfit.body.model import SEXES, BodyModel, ShapePrior
from fleshfit.body.stored import Body
from fleshfit.core.errors import FleshfitError
from fleshfit.fit.from_measurements.plausibility import Plausibility
from fleshfit.fit.from_measurements.settings import GenerationSettings
from fleshfit.fit.from_measurements.solver import Problem, likeliest_shape
from fleshfit.fit.from_measurements.subspace import ShapeSpace, measurable_subspace, whole_space
from fleshfit.measure.definitions import Definitions
from fleshfit.measure.population import populations
from fleshfit.measure.quantities import shown
from fleshfit.measure.tape import Tape

# A measurement is missed if it is off by more than this: a millimetre, or a tenth of a litre or kilogram.
_MISSED_BY = {"length": 1e-3, "volume": 1e-4, "mass": 0.1}
_NAMED_AT_MOST = 4
_OFFSET_WORTH_A_HINT = 0.03
_PEOPLE = {"female": "a woman", "male": "a man", None: "an adult"}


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
            self._subspace = measurable_subspace(self.tape)
        self._adults = {sex: Plausibility(self.populations[sex], self.settings) for sex in SEXES}

    def generate(self, wanted: Mapping[str, float], sex: str | None = None) -> Generated:
        """The body for `wanted`, in metres, kilograms and cubic metres. With no sex, the values themselves weigh in."""
        possible = self.nearest_possible(wanted, sex)
        with self._threads.limit(limits=1):
            betas, measurements = self._solve(self._subspace, possible, sex)
            if self._missed(possible, measurements):  # such as one arm longer than the other
                betas, measurements = self._solve(self._whole_space, possible, sex)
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

    @cached_property
    def _whole_space(self) -> ShapeSpace:
        return whole_space(self.tape)

    def _solve(
        self, space: ShapeSpace, given: Mapping[str, float], sex: str | None
    ) -> tuple[np.ndarray, dict[str, float]]:
        names, shares = self.tape.names, self._sex_shares(given, sex)
        by_sex = [(*space.starts[each], *self.populations[each].expected(given)) for each in shares]
        mean, covariance, values, jacobian, expected, spreads = (
            np.average(parts, axis=0, weights=list(shares.values())) for parts in zip(*by_sex)
        )
        targets = np.array([given.get(name, value) for name, value in zip(names, expected)])
        is_given = np.array([name in given for name in names])
        problem = Problem(space.tape, ShapePrior(mean, covariance), values, jacobian, targets, spreads, is_given)
        coefficients = likeliest_shape(problem, self.settings)
        return space.basis @ coefficients, dict(zip(names, space.tape.of_shape(coefficients).tolist()))

    def _missed(self, wanted: Mapping[str, float], reached: Mapping[str, float]) -> list[str]:
        known = self.tape.definitions.measurements
        return [name for name in wanted if abs(reached[name] - wanted[name]) > _MISSED_BY[known[name].quantity]]

    def _sex_shares(self, given: Mapping[str, float], sex: str | None) -> dict[str, float]:
        if sex:
            return {sex: 1.0}
        logs = np.array([self.populations[each].log_likelihood(given) for each in SEXES])
        return dict(zip(SEXES, np.exp(logs - np.logaddexp.reduce(logs))))

    def _complaint(
        self, wanted: Mapping[str, float], possible: Mapping[str, float], reached: Mapping[str, float], sex: str | None
    ) -> str | None:
        # A value that was itself changed explains the rest, so it is named first.
        missed = sorted(self._missed(wanted, reached), key=lambda name: possible[name] == wanted[name])
        reasons = []
        for name in missed[:_NAMED_AT_MOST]:
            definition = self.tape.definitions.measurements[name]
            asked, nearest = (shown(values[name], definition.quantity) for values in (wanted, reached))
            reason = f"{name} {asked} {self._cause(name, wanted, possible, sex)} (nearest possible: {nearest})"
            offset = self.populations[sex or SEXES[0]].ansur_offsets.get(name, 0)
            if abs(offset) > _OFFSET_WORTH_A_HINT and offset * (wanted[name] - reached[name]) < 0:
                direction = "less" if offset < 0 else "more"
                reason += f"; here it reads about {shown(abs(offset), 'length')} {direction} than by hand"
            reasons.append(reason)
        if rest := missed[_NAMED_AT_MOST:]:
            reasons.append(f"also not met: {', '.join(rest)}")
        return "; ".join(reasons) or None

    def _cause(self, name: str, wanted: Mapping[str, float], possible: Mapping[str, float], sex: str | None) -> str:
        alone = {name: wanted[name]}
        if possible[name] == wanted[name]:
            return "is beyond this body model" + (", with the other values" if len(wanted) > 1 else "")
        if not self._is_possible(alone, sex):
            return f"is impossible for {_PEOPLE[sex]}"
        rivals = [other for other in wanted if not self._is_possible({other: possible[other], **alone}, sex)]
        return f"contradicts {' and '.join(rivals[:3]) or 'the other values'}"

    def _is_possible(self, values: Mapping[str, float], sex: str | None) -> bool:
        return any(self._adults[each].allows(values) for each in ([sex] if sex else SEXES))


def generate_body(model: BodyModel, wanted: Mapping[str, float], sex: str | None = None) -> Body:
    """One body, or an error that names what is impossible."""
    generated = Generator(model).generate(wanted, sex)
    if generated.problem:
        raise FleshfitError(generated.problem)
    return generated.body
