"""The tissue that a body gets unless it is given one, and how far to trust it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fleshfit.body.stored import Body
from fleshfit.core.errors import FleshfitError
from fleshfit.core.files import PathLike
from fleshfit.tissue.distance import mahalanobis_distances, open_shape
from fleshfit.tissue.interpolation import METHODS, Interpolator
from fleshfit.tissue.parameters import THICKNESS, Tissue
from fleshfit.tissue.references import load_references, shipped_references


@dataclass(frozen=True)
class TissueSettings:
    method: str = "regression"  # the paper's is "mahalanobis"
    references: PathLike | None = None  # a reference file of your own
    with_shipped: bool = True  # use the shipped subjects beside it; one of yours replaces its namesake
    far_distance_mm: float = 30.0  # a body farther than this from every reference is told so

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise FleshfitError(f"unknown tissue method '{self.method}'; the choices are {', '.join(METHODS)}")


@dataclass(frozen=True, eq=False)
class Suggestion:
    tissue: Tissue
    settings: TissueSettings
    nearest: str
    distance: float  # RMS between the two skins
    log_deviations: np.ndarray | None  # (points, parameters), from the regression

    @property
    def far(self) -> bool:
        return 1e3 * self.distance > self.settings.far_distance_mm

    def report(self) -> dict[str, Any]:
        report = {
            "tissue_method": self.settings.method,
            "tissue_references": "shipped (synthetic)"
            if self.settings.references is None
            else str(self.settings.references),
            "nearest_reference": self.nearest,
            "reference_distance_mm": 1e3 * self.distance,
            "far_from_references": self.far,
        }
        if self.log_deviations is not None:
            report["thickness_deviation_percent"] = 100 * float(self.log_deviations[:, THICKNESS].mean())
        if self.far:
            report["tissue_warning"] = (
                f"this body is far from all reference subjects ({1e3 * self.distance:.0f} mm from the nearest, "
                f"{self.nearest}), so its tissue is a guess"
            )
        return report


def suggest_tissue(body: Body, settings: TissueSettings | None = None) -> Suggestion:
    settings = settings or TissueSettings()
    own = () if settings.references is None else load_references(settings.references, body.model)
    shipped = shipped_references() if settings.with_shipped else ()
    interpolator = Interpolator(list({entry.name: entry for entry in (*shipped, *own)}.values()), cached=True)
    betas = open_shape(body)
    distances = mahalanobis_distances(betas, interpolator.shapes)
    return Suggestion(
        tissue=interpolator.tissue(betas, settings.method),
        settings=settings,
        nearest=interpolator.references[int(distances.argmin())].name,
        distance=float(distances.min()),
        log_deviations=interpolator.regression.predict(betas)[1] if settings.method == "regression" else None,
    )


def tissue_for(body: Body, settings: TissueSettings | None = None) -> Tissue:
    return suggest_tissue(body, settings).tissue
