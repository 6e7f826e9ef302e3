"""A uniaxial test with free sides: on the formula alone, and on a meshed cube. Axis 1 is the skin's normal."""

from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from fleshfit.core.errors import FleshfitError
from fleshfit.core.surface import vertex_areas
from fleshfit.flesh import fung
from fleshfit.flesh.balance import Balance
from fleshfit.flesh.fast_solver import FastSolver
from fleshfit.flesh.material import Material
from fleshfit.flesh.specimens import cube

AXES = {"normal": 1, "tangent": 0}
_NORMAL = np.array([0.0, 1.0, 0.0])


def uniaxial_stress(material: Material, direction: str, stretches: np.ndarray) -> np.ndarray:
    """Force per rest area, in Pa, that holds each stretch along the "normal" or a "tangent"."""
    axis, constants = AXES[direction], material.constants()

    def stresses(sides: np.ndarray, stretch: float) -> np.ndarray:
        return np.diag(fung.evaluate(np.diag(np.insert(sides, axis, stretch) - 1), _NORMAL, constants)[1])

    def held(stretch: float) -> float:
        start = np.full(2, stretch ** -np.asarray(material.poisson))
        sides = least_squares(lambda sides: np.delete(stresses(sides, stretch), axis), start, method="lm").x
        return stresses(sides, stretch)[axis]

    return np.array([held(stretch) for stretch in stretches])


def pull_cube(material: Material, direction: str, stress: float, cells: int = 3) -> np.ndarray:
    """The three stretches of a meshed cube that is pulled by a force per rest area, as the fast solver finds them."""
    axis, bonded = AXES[direction], cube(1.0, cells)
    layer = replace(bonded, free_count=len(bonded.nodes))
    low, high = (np.isclose(layer.nodes, bound(layer.nodes, axis=0)) for bound in (np.min, np.max))
    faces = layer.body.model.faces
    pull = np.zeros_like(layer.nodes)
    pull[:, axis] = stress * vertex_areas(layer.nodes, faces[high[faces, axis].all(axis=1)])
    # Three faces slide on rollers: springs far stiffer than the flesh.
    young = float(np.mean(material.young_normal))
    rollers = 1e6 * young * low[:, :, None] * np.eye(3)
    balance = Balance(np.zeros_like(pull), rollers, -pull, 0.0, 1e-10 * stress**2 / young)
    displacement = FastSolver(layer, material).solve(balance, 1000).displacement
    if displacement is None:
        raise FleshfitError(f"the cube cannot carry {stress:g} Pa")
    return 1 + displacement[high.all(axis=1)][0]
