"""Editing one subject's flesh: the chosen control point, the running simulation, and what is shown of it."""

from functools import cached_property
from pathlib import Path

import igl
import numpy as np

from fleshfit.flesh.material import MAX_ANISOTROPY, Material
from fleshfit.motion.motion import Motion
from fleshfit.tissue.control_points import POINT_NAMES, control_vertices
from fleshfit.tissue.default import TissueSettings, suggest_tissue
from fleshfit.tissue.flesh import make_flesh
from fleshfit.tissue.parameters import NAMES, THICKNESS, Tissue
from fleshfit.view.studio.colouring import MOVING, Colouring, moving_colouring, parameter_colouring
from fleshfit.view.studio.draft import Draft
from fleshfit.view.studio.playback import Playback
from fleshfit.view.studio.section import CUT_AXES, Cut, Section
from fleshfit.view.studio.store import Store
from fleshfit.view.studio.subject import Subject


class Editor:
    def __init__(
        self,
        subject: Subject,
        motion: Motion,
        settings: TissueSettings | None = None,
        tissue: Tissue | None = None,
        tissue_file: Path | None = None,
    ) -> None:
        self.subject, self.suggestion = subject, suggest_tissue(subject.body, settings)
        self.draft = Draft(self.suggestion.tissue, tissue)
        self.store = Store(subject, self.draft.tissue, tissue_file)
        self.playback = Playback(make_flesh(subject.body, self.draft.tissue), motion)
        self.control_vertices = control_vertices(subject.body.model)  # (2 sides, points)
        self.point, self.side = "belly", 0
        self.coloured_by = "motion_variance"
        self.cut: Cut | None = None
        self._tops: dict[tuple[str, Motion], float] = {}
        self._colouring: tuple[object, Colouring] | None = None
        self._section: tuple[object, Section] | None = None

    @property
    def index(self) -> int:
        return POINT_NAMES.index(self.point)

    @property
    def vertex(self) -> int:
        return int(self.control_vertices[self.side, self.index])

    def select(self, point: str, side: int = 0) -> None:
        self.point, self.side = point, side
        self.cut_through_point(self.cut.direction if self.cut else None)

    def select_near(self, vertex: int) -> None:
        rest = self.subject.body.shaped.vertices
        distances = np.linalg.norm(rest[self.control_vertices] - rest[vertex], axis=2)
        side, index = divmod(int(distances.argmin()), len(POINT_NAMES))
        self.select(POINT_NAMES[index], side)

    def cut_through_point(self, direction: str | None) -> None:
        """Through the left one of the pair, which leaves most of the body."""
        place = self.subject.body.shaped.vertices[self.control_vertices[0, self.index]]
        # A hair beyond the point, which so stays in sight.
        self.cut = None if direction is None else Cut(direction, float(place[CUT_AXES[direction]]) + 1e-4)

    def apply(self) -> None:
        """Hand the draft to the simulation, if it has changed."""
        if self.draft.tissue is not self.playback.flesh.tissue:
            self.playback.set_tissue(self.draft.tissue)

    def remarks(self) -> list[str]:
        """What the chosen point's values come to."""
        values = self.draft.tissue.values[self.index]
        material, cap = Material(*values[:THICKNESS]), self.playback.flesh.scaffold.caps[self.vertex]
        safe, depth = material.clamped(), min(values[THICKNESS], cap)
        remarks = (
            [f"A flat layer of this would wobble at {material.shear_frequency(depth):.1f} Hz."] if depth > 0 else []
        )
        if cap < values[THICKNESS]:
            remarks.append(f"The body has room for only {1e3 * cap:.0f} mm here.")
        if not np.isclose(safe.young_normal, material.young_normal):
            remarks.append(
                f"The moduli may differ by a factor of {MAX_ANISOTROPY:g}, "
                f"so {safe.young_normal / 1e3:.1f} and {safe.young_tangent / 1e3:.1f} kPa are used."
            )
        return remarks

    @property
    def colouring(self) -> Colouring | None:
        """The same object for as long as it stays the same."""
        name, playback = self.coloured_by, self.playback
        if name not in (*MOVING, *NAMES):
            return None
        sources = {"motion_variance": (playback.variance, playback.variance.samples), "displacement": playback.frame}
        key = name, sources.get(name, playback.flesh)
        if self._colouring is None or self._colouring[0] != key:
            self._colouring = key, self._coloured(name)
        return self._colouring[1]

    @property
    def section(self) -> Section | None:
        if self.cut is None:
            return None
        key = self.cut, self.playback.frame.layer
        if self._section is None or self._section[0] != key:
            self._section = key, Section.of(key[1], self.cut)
        return self._section[1]

    @property
    def shift(self) -> np.ndarray:
        """From the world to the stage, on which the body runs on the spot and the floor is at Y = 0."""
        x, _, z = self.playback.frame.skeleton.joints[0]
        return -np.array([x, self._floor, z])

    def vertex_under(self, origin: np.ndarray, direction: np.ndarray) -> int | None:
        """The first vertex of the visible skin that a ray on the stage meets."""
        body, skin = self.subject.body.shaped, self.playback.frame.skin
        faces = body.model.faces.astype(np.int64)
        if self.cut:
            faces = faces[(self.cut.heights(body.vertices)[faces] < 0).any(axis=1)]
        # Nearest first. With `first=True`, a miss comes back as uninitialised memory.
        hits = igl.ray_mesh_intersect(origin - self.shift, np.array(direction, float), skin, faces)
        if not hits:
            return None
        face, _, u, v = hits[0]
        return int(faces[face, np.argmax([1 - u - v, u, v])])

    @cached_property
    def _floor(self) -> float:
        return float(self.subject.body.shaped.vertices[:, 1].min())

    def _coloured(self, name: str) -> Colouring:
        if name in NAMES:
            return parameter_colouring(self.playback, name, self.draft.interpolated)
        # The scale only grows, so that colours before and after an edit can be compared.
        scale = name, self.playback.motion
        colouring = moving_colouring(self.playback, name, self._tops.get(scale, 0))
        if name == "displacement" or self.playback.colormap_progress == 1:
            self._tops[scale] = colouring.limits[1]
        return colouring
