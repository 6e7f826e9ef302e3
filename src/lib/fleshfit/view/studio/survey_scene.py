"""A scan with its fit, joints and tape lines in Polyscope."""

import numpy as np
import polyscope as ps

from fleshfit.view.render import CLAY
from fleshfit.view.studio.colouring import Colouring
from fleshfit.view.studio.scene import CHOSEN, coloured, look_at_body
from fleshfit.view.studio.subject import Subject
from fleshfit.view.studio.survey import Survey
from fleshfit.view.studio.widgets import draw_over

_DISTANCE_LIMITS_MM = (0.0, 10.0)
_TAPE, _BONE = (0.75, 0.05, 0.1), (0.05, 0.1, 0.3)


class SurveyScene:
    def __init__(self, subject: Subject, t_pose: bool = False) -> None:
        self.subject, self.t_pose = subject, t_pose
        self.survey = survey = Survey.of(subject, t_pose)
        self.chosen: str | None = None  # a measurement
        self.show_joints = True
        self.colouring: Colouring | None = None
        low, high = survey.vertices.min(axis=0), survey.vertices.max(axis=0)
        self._shift = -(low + high) / 2 * (1, 0, 1) - (0, low[1], 0)
        ps.remove_all_structures()
        self.parts: dict[str, ps.Structure] = {}
        if survey.points is not None and survey.distances is not None:
            millimetres = 1e3 * survey.distances
            self.colouring = Colouring(millimetres, millimetres[:0], _DISTANCE_LIMITS_MM, "turbo")
            cloud = ps.register_point_cloud(
                "scan", survey.points + self._shift, point_render_mode="quad", material="flat"
            )
            cloud.set_radius(0.002, relative=False)
            cloud.add_color_quantity("distance", coloured(millimetres, self.colouring), enabled=True)
            self.parts["Scan"] = cloud
        vertices = survey.vertices + self._shift
        self.parts["Body"] = ps.register_surface_mesh("fit", vertices, survey.faces, color=CLAY, smooth_shade=True)
        self.parts["Tape"] = self._tape()
        for part in self.parts.values():
            part.set_enabled(True)
        look_at_body(float(max(high[1] - low[1], 1.1 * (high[0] - low[0]))) + 0.1)

    def overlay(self) -> None:
        """The joints and the chosen line lie inside the body, so they are drawn over the picture."""
        survey = self.survey
        if self.show_joints:
            for bone in survey.joints[survey.bones]:
                draw_over(bone + self._shift, _BONE, dots=True)
        if self.chosen in survey.lines:
            draw_over(survey.lines[self.chosen] + self._shift, CHOSEN, dots=self.chosen not in survey.girths)

    def _tape(self) -> ps.CurveNetwork:
        lines = [self.survey.lines[name] for name in self.survey.girths]
        nodes = np.vstack(lines)
        starts = np.delete(np.arange(len(nodes)), np.cumsum([len(line) for line in lines]) - 1)
        curves = ps.register_curve_network("tape", nodes + self._shift, starts[:, None] + (0, 1), color=_TAPE)
        curves.set_radius(0.003, relative=False)
        return curves
