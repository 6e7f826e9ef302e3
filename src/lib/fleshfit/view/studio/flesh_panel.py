"""The widgets for the motion, the chosen control point and the view."""

from pathlib import Path

from fleshfit.tissue.control_points import POINT_NAMES
from fleshfit.tissue.parameters import PARAMETERS
from fleshfit.view.studio.colouring import COLOURINGS
from fleshfit.view.studio.editor import Editor
from fleshfit.view.studio.section import CUT_AXES, Cut
from fleshfit.view.studio.session import Session
from fleshfit.view.studio.widgets import FAINT, button, choice, colour_bar, legible, say, ui

_SPEEDS = {1.0: "full", 0.5: "half", 0.25: "quarter"}
_CUTS: dict[str | None, str] = {None: "none", **{direction: direction for direction in CUT_AXES}}
_SLIDER = ui.ImGuiSliderFlags_Logarithmic | ui.ImGuiSliderFlags_AlwaysClamp


def flesh_panel(session: Session) -> None:
    _motion(session)
    _point(session.editor)
    _view(session.editor)


def _motion(session: Session) -> None:
    playback = session.editor.playback
    changed, motion = choice("Motion", {source: Path(source).name for source in session.motions}, session.motion)
    if changed:
        with session.reporting():
            session.play(motion)
    duration = playback.motion.duration
    changed, time = ui.SliderFloat("##time", playback.time, 0, duration, "%.2f s", ui.ImGuiSliderFlags_AlwaysClamp)
    if changed:
        playback.playing = False
        with session.reporting():
            playback.seek(time)
    if button("Pause###play" if playback.playing else "Play###play", beside=True):
        playback.playing = not playback.playing
    playback.speed = choice("Speed", _SPEEDS, playback.speed)[1]


def _point(editor: Editor) -> None:
    ui.SeparatorText("Control point, on both sides")
    draft = editor.draft
    labels = {name: name + " *" * int(edited) for name, edited in zip(POINT_NAMES, draft.edited, strict=True)}
    changed, point = choice("Point", labels, editor.point)
    if changed:
        editor.select(point)
    for parameter, value in zip(PARAMETERS, draft.tissue.values[editor.index], strict=True):
        shown, low, high = (each / parameter.unit for each in (value, parameter.low, parameter.high))
        # The point is part of the widget's identity, so that a value half typed cannot land on the next point.
        label = f"{legible(parameter.label)}##{editor.point}"
        form = "%.3f" if high < 1 else "%.2f"
        changed, wanted = ui.SliderFloat(label, shown, low, high, form, _SLIDER)
        if changed and form % wanted != form % shown:  # a mere touch of the handle rounds the value
            draft.set(editor.point, parameter.name, wanted * parameter.unit)
        interpolated = draft.interpolated[parameter.name][editor.index] / parameter.unit
        ui.SetItemTooltip(f"Interpolated: {interpolated:.3g}. Ctrl+click to type.")
    if button("Reset point", bool(draft.edited[editor.index])):
        draft.reset(editor.point)
    if button("Reset all", bool(draft.edited.any()), beside=True):
        draft.reset()
    if button("Undo", draft.can_undo, beside=True):
        draft.undo()
    if button("Redo", draft.can_redo, beside=True):
        draft.redo()


def _view(editor: Editor) -> None:
    ui.SeparatorText("View")
    editor.coloured_by = choice("Colour", COLOURINGS, editor.coloured_by)[1]
    changed, direction = choice("Cut", _CUTS, editor.cut.direction if editor.cut else None)
    if changed:
        editor.cut_through_point(direction)
    if cut := editor.cut:
        reach = 100 * editor.subject.body.shaped.vertices[:, CUT_AXES[cut.direction]]
        changed, position = ui.SliderFloat("Cut at", 100 * cut.position, reach.min(), reach.max(), "%.1f cm")
        if changed:
            editor.cut = Cut(cut.direction, position / 100)
    if colouring := editor.colouring:
        colour_bar(colouring)
    playback = editor.playback
    if editor.coloured_by == "motion_variance":
        share = playback.colormap_progress
        partly = f"Over {share:.0%} of the clip{' so far' if playback.playing else '; play to fill it in'}."
        say(partly if share < 1 else "Over the whole clip.", FAINT)
    ui.Separator()
    say(" ".join(editor.remarks()))
    if playback.finger:
        dent, force = playback.finger.reading(playback.simulator)
        say(f"Poked {1e3 * dent:.0f} mm deep, with {force:.1f} N.")
