"""The five numbers that users set, their floor and clamps, and the constants of the energy that they give.

The paper leaves the map open. Ours, with Y = √(Y_N Y_T):

    μ = Y / 2(1 + ν)     λ = 2μν / (1 − 2ν)     τ_NN = Y_N / Y     τ_TT = Y_T / Y     τ_NT = sliding

For Y_N = Y_T these are the Lamé constants. Otherwise the volume term couples the axes, and a tensile test finds
moduli closer together than the nominal ones: see `Material.realised_moduli`.
"""

from dataclasses import asdict, dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from fleshfit.core.errors import FleshfitError
from fleshfit.flesh.settings import MaterialSettings

Field = float | np.ndarray  # one value, or one for each tetrahedron

YOUNG_LIMITS = (1e3, 1e5)  # Pa
MAX_ANISOTROPY = 2.0  # of Y_T / Y_N and of its inverse
POISSON_LIMITS = (0.2, 0.47)  # linear tetrahedra lock toward 0.5
SATURATION_LIMITS = (0.1, 20.0)


class Constants(NamedTuple):
    """The energy's own constants, in the order that `fung.energy_and_stress` takes them."""

    mu: Field
    lam: Field
    alpha: Field
    tau_normal: Field
    tau_tangent: Field
    tau_sliding: Field


@dataclass(frozen=True, eq=False)
class Material:
    young_normal: Field = 3500.0  # Y_N, Pa
    young_tangent: Field = 3500.0  # Y_T, Pa
    poisson: Field = 0.45  # ν
    saturation: Field = 4.0  # α: how soon the tissue stiffens
    sliding: Field = MaterialSettings.sliding
    density: Field = MaterialSettings.density
    damping_ratio: Field = MaterialSettings.damping_ratio

    def __post_init__(self) -> None:
        for field in fields(self):
            values = np.asarray(getattr(self, field.name))
            may_be_zero = field.name in ("poisson", "saturation", "damping_ratio")
            if (
                values.dtype.kind not in "fiu"
                or not (np.isfinite(values) & ((values > 0) | may_be_zero & (values == 0))).all()
            ):
                raise FleshfitError(f"{field.name} must be a {'non-negative' if may_be_zero else 'positive'} number")

    def with_settings(self, settings: MaterialSettings) -> Material:
        return replace(self, **asdict(settings))

    def clamped(self) -> Material:
        """Within the limits. Moduli too far apart are brought together about their geometric mean."""
        normal, tangent = (np.clip(young, *YOUNG_LIMITS) for young in (self.young_normal, self.young_tangent))
        excess = np.sqrt(tangent / normal / np.clip(tangent / normal, 1 / MAX_ANISOTROPY, MAX_ANISOTROPY))
        return replace(
            self,
            young_normal=normal * excess,
            young_tangent=tangent / excess,
            poisson=np.clip(self.poisson, *POISSON_LIMITS),
            saturation=np.clip(self.saturation, *SATURATION_LIMITS),
        )

    def constants(self) -> Constants:
        """μ, λ, α and τ, after the floor and clamps."""
        safe = self.clamped()
        young = np.sqrt(safe.young_normal * safe.young_tangent)
        mu = young / (2 * (1 + safe.poisson))
        lam = 2 * mu * safe.poisson / (1 - 2 * safe.poisson)
        return Constants(mu, lam, safe.saturation, safe.young_normal / young, safe.young_tangent / young, self.sliding)

    def realised_moduli(self) -> tuple[Field, Field]:
        """The Young's moduli that a small uniaxial stretch finds along the normal and along a tangent."""
        mu, lam, _, tau_normal, tau_tangent, _ = self.constants()
        normal, tangent = 1 / (2 * mu * tau_normal), 1 / (2 * mu * tau_tangent)
        # Sherman-Morrison on the stiffness diag(2μτ) + λ 11ᵀ.
        coupling = lam / (1 + lam * (normal + 2 * tangent))
        return 1 / (normal - coupling * normal**2), 1 / (tangent - coupling * tangent**2)

    def shear_frequency(self, thickness: Field) -> Field:
        """In Hz, the lowest mode of a flat layer bonded to the bone: √(G/ρ) / 4h."""
        return np.sqrt(self.constants().mu * self.sliding / self.density) / (4 * thickness)
