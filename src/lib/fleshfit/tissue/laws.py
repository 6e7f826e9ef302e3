"""Made-up laws from shape to tissue: the truth that the studies test interpolation against. No real body obeys them."""

from collections.abc import Callable, Sequence

import numpy as np

from fleshfit.body.model import SEXES
from fleshfit.body.open_model import open_model
from fleshfit.core.surface import enclosed_volume
from fleshfit.flesh.layer.patch import nearest_bone
from fleshfit.tissue.control_points import control_vertices
from fleshfit.tissue.parameters import HIGH, LOW, SATURATION, THICKNESS, YOUNG_NORMAL, YOUNG_TANGENT, Tissue
from fleshfit.tissue.published import published_tissue
from fleshfit.tissue.references import Reference

Law = Callable[[np.ndarray], Tissue]
_DENSITY = 1000.0
_SEX_COMPONENTS = 10


def height_and_index(betas: np.ndarray) -> np.ndarray:
    """The height in metres and the body mass index."""
    vertices = open_model().shaped(betas).vertices
    height = np.ptp(vertices[:, 1])
    return np.array([height, _DENSITY * enclosed_volume(vertices, open_model().faces) / height**2])


def body_mass_index(betas: np.ndarray) -> float:
    return float(height_and_index(betas)[1])


def femaleness(betas: np.ndarray) -> float:
    """Fisher's discriminant on the leading components: 0 at the mean man and past him, 1 at the mean woman and past."""
    women, men = (open_model().shape_prior(sex) for sex in SEXES)
    leading = slice(_SEX_COMPONENTS)
    gap = (women.mean - men.mean)[leading]
    axis = np.linalg.solve((women.covariance + men.covariance)[leading, leading], gap)
    return float(np.clip((betas - men.mean)[leading] @ axis / (gap @ axis), 0, 1))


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
