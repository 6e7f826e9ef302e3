"""Tissue for a given sex and body mass index, built from published figures. Nobody's 4D scans went into it.

Fat alone is too thin to move as people do, so the layer is an effective depth that takes in muscle. Its fat part
grows as measured fat does; the depths that it scales are our choice. docs/tissue.md lists the sources.
"""

import numpy as np

from fleshfit.tissue.control_points import POINT_NAMES
from fleshfit.tissue.parameters import HIGH, LOW, Tissue

# Gibney and others (2010), in mm.
_FAT = {"arm": 10.8, "thigh": 10.4, "abdomen": 13.9, "buttock": 15.4}
_FAT_OF_WOMEN = 5.1
_FAT_PER_BMI = 0.4
# Hatt and others (2023), in Pa.
_SHEAR_FAT, _SHEAR_MUSCLE = 750.0, 1000.0
# Gives about the stiffening by 30% strain that Alkhouli and others (2013) found in fat.
_SATURATION = 4.0

# Our choices.
_BMI_OF_FAT = 30.0  # where the figures above are taken to hold, midway between the sexes
_BMI_OF_DEPTHS = 25.0
_FAT_SHARE = 0.55  # of the depths below
_POISSON = 0.45
_SKIN_STIFFENING = 1.8  # Y_T / Y_N
# In mm, midway between the sexes, by the site whose fat each point follows.
# fmt: off
_DEPTHS = {
    "arm": {
        "throat": 10, "sternum": 14, "upper_chest": 22, "armpit": 18, "nape": 12, "shoulder_blade": 18, "spine": 12,
        "shoulder": 14, "biceps": 20, "triceps": 24, "elbow": 9, "outer_forearm": 14, "inner_forearm": 16, "wrist": 8,
    },
    "abdomen": {
        "breast": 46, "outer_breast": 34, "under_breast": 22, "upper_belly": 36, "belly": 48, "outer_belly": 42,
        "pubis": 24, "groin": 24, "ribs": 20, "flank": 32, "loin": 22,
    },
    "buttock": {"hip": 28, "sacrum": 16, "upper_buttock": 38, "buttock": 52, "gluteal_fold": 38},
    "thigh": {
        "front_thigh": 32, "inner_thigh": 36, "outer_thigh": 30, "back_thigh": 32, "above_knee": 24, "inner_knee": 16,
        "kneecap": 9, "knee_hollow": 14, "shin": 10, "calf": 26, "outer_calf": 20, "ankle": 9,
    },
}
# fmt: on
_BREAST_GAIN = {"breast": 0.3, "outer_breast": 0.2}  # a woman's depth is this much more, and a man's this much less


def published_tissue(body_mass_index: float, femaleness: float) -> Tissue:
    """`femaleness` is 0 for a man and 1 for a woman."""
    sites = {point: (_FAT[site], depth) for site, depths in _DEPTHS.items() for point, depth in depths.items()}
    site_fat, depth = np.array([sites[point] for point in POINT_NAMES]).T
    breast = 1 + (2 * femaleness - 1) * np.array([_BREAST_GAIN.get(point, 0) for point in POINT_NAMES])

    own_fat = site_fat + _FAT_PER_BMI * (body_mass_index - _BMI_OF_FAT) + _FAT_OF_WOMEN * (femaleness - 0.5)
    fat = _FAT_SHARE * np.maximum(own_fat, 0) / (site_fat + _FAT_PER_BMI * (_BMI_OF_DEPTHS - _BMI_OF_FAT))
    muscle = 1 - _FAT_SHARE
    shear = (fat + muscle) / (fat / _SHEAR_FAT + muscle / _SHEAR_MUSCLE)  # two sheets sheared in series
    young = 2 * (1 + _POISSON) * shear
    thickness = 1e-3 * depth * breast * (fat + muscle)
    columns = np.broadcast_arrays(young, _SKIN_STIFFENING * young, _POISSON, _SATURATION, thickness)
    return Tissue(np.clip(np.column_stack(columns), LOW, HIGH))
