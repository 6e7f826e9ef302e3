"""Turning definitions into gauges on one body model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from fleshfit.body.landmarks import SkinPoints, landmarks
from fleshfit.body.loading import load_model
from fleshfit.body.model import BodyModel
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.core.arrays import to_numpy
from fleshfit.core.errors import FleshfitError
from fleshfit.measure.definitions import AXES, Definition, Definitions, Part
from fleshfit.measure.gauges import Cut, Gauge, Line, Volume, edges_of


def place_gauges(model: BodyModel, definitions: Definitions) -> dict[str, Gauge]:
    """A gauge for each measurement. A volume and its mass share theirs."""
    count = load_model().vertex_count
    if beyond := [name for name, ids in definitions.landmarks.items() if max(ids) >= count]:
        raise FleshfitError(f"landmark {beyond[0]}: the open model's vertices run from 0 to {count - 1}")
    points = landmarks(model, definitions.landmarks)
    edges = {name: edges_of(part_faces(model, part, definitions.landmarks)) for name, part in definitions.parts.items()}
    volume = Volume.inside(model.faces, model.vertex_count)
    gauges = {
        name: volume if definition.kind == "volume" else _gauge(definition, points, edges)
        for name, definition in definitions.measurements.items()
    }
    template = np.ascontiguousarray(to_numpy(model.template), dtype=float)
    if empty := [name for name, gauge in gauges.items() if not gauge.read(template).value > 1e-6]:
        raise FleshfitError(f"{empty[0]} reads zero on this model: its points coincide, or its cut misses its part")
    return gauges


def part_faces(model: BodyModel, part: Part, open_ids: Mapping[str, Sequence[int]]) -> np.ndarray:
    """The faces of a part. They are chosen once, on the template, so no change of shape can add to them."""
    reference = load_model()
    share = reference.body_weights[:, [JOINT_INDEX[joint] for joint in part.joints]].sum(1)
    for vertex in (vertex for name in part.without for vertex in open_ids[name]):
        share[np.linalg.norm(reference.template - reference.template[vertex], axis=1) < part.radius] = 0
    if model.source is not None:
        from fleshfit.body.transfer import correspondence

        share = correspondence(model).to_model(share)
    inside = share[model.faces].mean(1) > 0.5
    if part.side is not None:
        across = to_numpy(model.template)[model.faces, 0].mean(1)
        inside &= across > 0 if part.side == "left" else across < 0
    return model.faces[inside]


def _gauge(definition: Definition, points: Mapping[str, SkinPoints], edges: Mapping[str, np.ndarray]) -> Gauge:
    through = SkinPoints.joined([points[name] for name in definition.points])
    along = None if definition.along is None else np.array(AXES[definition.along])
    if definition.kind == "length":
        return Line(through, np.ones(3) if along is None else along)
    along = along if definition.kind == "extent" else None
    return Cut.through(through, edges[str(definition.part)], definition.unit_normal, along)
