"""Settings for bodies from measurements. All but the patent's recipe are our own choice."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class GenerationSettings:
    # A request is impossible outside these ranges, or if fewer people than `rarest` are that unusual.
    height_range: tuple[float, float] = (1.25, 2.25)
    bmi_range: tuple[float, float] = (13.5, 60.0)
    rarest: float = 1e-7
    height_spread: float = 1.7  # soldiers are alike in height, so their spread is widened by this factor
    max_shape_distance: float = 12.0  # standard deviations from the model's mean shape
    expectation_slack: float = 0.3  # how closely what is not given follows its likeliest value, in its own deviations
    tolerance: float = 1e-5  # relative residual at which the solver stops
    max_iterations: int = 12
    # The patent's recipe.
    patent_iterations: int = 60
    patent_learning_rate: float = 0.2
    patent_weight: float = 1e7


def leeway(count: int) -> float:
    """A factor on the limits for long lists. Scans and real people stray from a normal model in fine distinctions."""
    return max(count / 8, 1) ** 0.5
