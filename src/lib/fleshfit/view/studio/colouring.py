"""What the colours on the body stand for: a parameter's field, the colormap, or the displacement of the moment."""

from dataclasses import dataclass

import numpy as np

from fleshfit.flesh.material import Material
from fleshfit.tissue.flesh import skin_fields
from fleshfit.tissue.parameters import NAMES, PARAMETERS, THICKNESS, Tissue
from fleshfit.view.studio.playback import Playback

MOVING = {"motion_variance": "Motion variance (mm)", "displacement": "Displacement now (mm)"}
COLOURINGS = {"skin": "Plain skin", **MOVING, **{parameter.name: parameter.label for parameter in PARAMETERS}}
_HEADROOM = 1.25  # round a parameter's interpolated values, so that small edits leave the scale alone
_ROUND_TOPS_MM = np.array([1, 2, 3, 5, 8, 10, 15, 20, 30, 50, 80, 100, 150, 200])


@dataclass(frozen=True, eq=False)
class Colouring:
    """In the unit that its label names."""

    on_skin: np.ndarray
    at_nodes: np.ndarray
    limits: tuple[float, float]
    palette: str


def parameter_colouring(playback: Playback, name: str, interpolated: Tissue) -> Colouring:
    """The values that the simulation uses: after the clamps, and the thickness after its cap."""
    layer, tissue, parameter = playback.flesh.layer, playback.flesh.tissue, PARAMETERS[NAMES.index(name)]
    if name == "thickness":
        on_skin = layer.thickness
        at_nodes = layer.extend(on_skin)
    else:
        fields = skin_fields(layer.body.model, tissue)[:, :THICKNESS]
        on_skin = getattr(Material(*fields.T).clamped(), name)
        at_nodes = getattr(Material(*np.exp(layer.extend(np.log(fields))).T).clamped(), name)
    low = max(min(interpolated[name].min() / _HEADROOM, tissue[name].min()), parameter.low)
    high = min(max(interpolated[name].max() * _HEADROOM, tissue[name].max()), parameter.high)
    unit = parameter.unit
    return Colouring(on_skin / unit, at_nodes / unit, (low / unit, high / unit), "viridis")


def moving_colouring(playback: Playback, name: str, least_top: float) -> Colouring:
    layer = playback.frame.layer
    lengths = (
        playback.variance.rms if name == "motion_variance" else np.linalg.norm(playback.frame.displacement, axis=1)
    )
    lengths = 1e3 * lengths
    top = _ROUND_TOPS_MM[min(np.searchsorted(_ROUND_TOPS_MM, lengths.max()), len(_ROUND_TOPS_MM) - 1)]
    at_nodes = np.pad(lengths, (0, len(layer.nodes) - layer.free_count))
    return Colouring(layer.on_skin(lengths), at_nodes, (0.0, max(float(top), least_top)), "turbo")
