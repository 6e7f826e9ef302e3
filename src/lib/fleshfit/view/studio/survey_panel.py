"""The widgets for a scan, its fit and the tape."""

import numpy as np

from fleshfit.view.studio.survey_scene import SurveyScene
from fleshfit.view.studio.widgets import colour_bar, legible, say, ui


def survey_panel(scene: SurveyScene) -> bool:
    """Whether the T-pose is wanted."""
    for name, part in scene.parts.items():
        changed, shown = ui.Checkbox(name, part.is_enabled())
        if changed:
            part.set_enabled(shown)
        ui.SameLine()
    scene.show_joints = ui.Checkbox("Joints", scene.show_joints)[1]
    t_pose = scene.subject.body.pose is not None and ui.Checkbox("T-pose, in which the tape measures", scene.t_pose)[1]
    if scene.colouring:
        say(f"Scan to fit with offsets (mm): median {np.median(scene.colouring.on_skin):.1f}")
        colour_bar(scene.colouring)
    ui.BeginChild("readings", (0, -5 * ui.GetFontSize()))
    for name, reading in scene.survey.readings.items():
        if ui.Selectable(legible(name), name == scene.chosen):
            scene.chosen = name
        ui.SameLine(11 * ui.GetFontSize())
        ui.TextUnformatted(reading)
    ui.EndChild()
    return t_pose
