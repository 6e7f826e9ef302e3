"""Made-up laws from shape to tissue: the truth that the studies test interpolation against. No real body obeys them."""

from collections.abc import Callable, Sequence

import numpy as np

from fleshfit.body.open_model import open_model
from fleshfit.flesh.layer.patch import nearest_bone
from fleshfit.tissue.control_points import control_vertices
from fleshfit.tissue.parameters import HIGH, LOW, SATURATION, THICKNESS, YOUNG_NORMAL, YOUNG_TANGENT, Tissue
from fleshfit.tissue.published import published_tissue
from fleshfit.tissue.references import Reference
from fleshfit.tissue.traits import body_mass_index, femaleness

Law = Callable[[np.ndarray], Tissue]


def linear_law(betas: np.ndarray) -> Tissue:
    """The published figures: thickness is linear in body mass index and sex, and stiffness barely changes."""
    return published_tissue(body_mass_index(betas), femaleness(betas))


def nonlinear_law(betas: np.ndarray) -> Tissue:
    """Thickness follows each point's own bulge and saturates. Stiffness drops in a step at a BMI of 26, more in men."""
    values = published_tissue(25, 0.5).values
    bulge = np.log(_relative_radii(betas) / _relative_radii(np.zeros(1)))
    step = np.tanh((body_mass_index(betas) - 26) / 3)
    values[:, THICKNESS] *= np.exp(0.5 * np.tanh(4 * bulge))
    values[:, [YOUNG_NORMAL, YOUNG_TANGENT]] *= 1.2 * 2 ** (-step * (0.7 - 0.4 * femaleness(betas)))
    values[:, SATURATION] *= 2**step
    return Tissue(np.clip(values, LOW, HIGH))


LAWS: dict[str, Law] = {"linear": linear_law, "nonlinear": nonlinear_law}


def references_by(law: Law, shapes: np.ndarray, names: Sequence[str] | None = None) -> list[Reference]:
    names = names or [f"sample_{number}" for number in range(1, len(shapes) + 1)]
    return [Reference(name, betas, law(betas), "synthetic") for name, betas in zip(names, shapes, strict=True)]


def _relative_radii(betas: np.ndarray) -> np.ndarray:
    """Each control point's distance to the bone, over the body's height."""
    body = open_model().shaped(betas)
    points = body.vertices[control_vertices(body.model)[0]]
    return nearest_bone(points, body.joints)[1] / np.ptp(body.vertices[:, 1])
