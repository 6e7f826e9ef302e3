"""Settings of the default fit. All values are our own choice."""

from __future__ import annotations

from dataclasses import dataclass

from fleshfit.core.errors import FleshfitError


@dataclass(frozen=True)
class FitSettings:
    points: int = 40_000  # of the scan, evenly spread
    components: int | None = None  # shape components; None for all
    iterations: int = 10  # of the fine stage, at most
    stiffness: float = 1e9  # 1/m⁴: weight of ∫ distance² dA against priors counted in standard deviations
    both_ways: float = 0.3  # weight of skin-to-scan distances beside scan-to-skin ones
    clear_clutter: bool = True  # set aside floor, turntable, walls and separate objects
    offsets: bool = True
    offset_smoothing: float = 6.0  # detail narrower than this many times the median distance is taken for noise
    poor_distance: float = 0.006  # m: a fit whose median distance is larger is poor
    poor_unexplained: float = 0.015  # ... or which leaves this share of the scan far from the skin

    def __post_init__(self) -> None:
        for name, least in {"points": 2000, "components": 1, "iterations": 1, "stiffness": 1, "both_ways": 0}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise FleshfitError(f"the fit's {name} must be at least {least}, not {value}")
