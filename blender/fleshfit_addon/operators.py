"""The add-on's commands. Those that need fleshfit start a job and return at once; a script then calls `wait`."""

import base64
import time
from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import ID, Context, Operator
from bpy_extras.io_utils import ExportHelper

from . import jobs, scene
from .properties import FROM_FILE, Avatar, avatar_of


def _path(setting: str) -> str | None:
    return str(Path(bpy.path.abspath(setting)).expanduser().absolute()) if setting else None


def _model(context: Context) -> str | None:
    return _path(context.preferences.addons[__package__].preferences.model)


def _frame_rate(context: Context) -> float:
    return context.scene.render.fps / context.scene.render.fps_base


def _values(avatar: Avatar) -> list[list[float]]:
    return [[parameter.value for parameter in point.parameters] for point in avatar.points]


def _finder(block: ID) -> Callable[[], ID]:
    """A reference that outlives undo and renaming, either of which may happen while a job runs."""
    uid, name = block.session_uid, block.name

    def find() -> ID:
        for each in (*bpy.data.scenes, *bpy.data.objects):
            if each.session_uid == uid and (isinstance(each, bpy.types.Scene) or each.users_collection):
                return each
        raise jobs.JobError(f"{name} was deleted before the result came.")

    return find


class StartsJob:
    needs_avatar = True

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Wait for the running job, or cancel it" if jobs.status.job else "Select an avatar")
        return jobs.status.job is None and (not cls.needs_avatar or avatar_of(context) is not None)

    def execute(self, context: Context) -> set[str]:
        try:
            self.start(context)
        except jobs.JobError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class MakeAvatar(StartsJob, Operator):
    """Make a body, with the tissue that suits its shape"""

    bl_idname, bl_label, needs_avatar = "fleshfit.make_avatar", "Make Avatar", False

    def start(self, context: Context) -> None:
        recipe, its_scene = context.scene.fleshfit, _finder(context.scene)
        if recipe.source != "measurements" and not recipe.path:
            raise jobs.JobError("Choose a file first.")
        arguments = {
            "source": recipe.source,
            "path": _path(recipe.path),
            "measurements": recipe.scan_measurements if recipe.source == "scan" else recipe.measurements,
            "sex": None if recipe.sex == "unknown" else recipe.sex,
            "model": _model(context),
        }
        jobs.start("avatar", arguments, lambda reply: scene.add_avatar(its_scene(), reply))


class PreviewCube(StartsJob, Operator):
    """Jolt a cube of this point's material, as thick as its flesh. Play the animation to see it"""

    bl_idname, bl_label = "fleshfit.preview_cube", "Preview on Cube"

    def start(self, context: Context) -> None:
        its_scene, avatar = _finder(context.scene), _finder(avatar_of(context))
        tissue = avatar().fleshfit
        point = tissue.points[tissue.active_point].name
        arguments = {"values": _values(tissue)[tissue.active_point], "frame_rate": _frame_rate(context)}
        jobs.start("cube", arguments, lambda reply: scene.show_cube(its_scene(), avatar(), point, reply))


class SaveTissue(StartsJob, Operator, ExportHelper):
    """Write the control points to a file that fleshfit simulate and the studio read"""

    bl_idname, bl_label, filename_ext = "fleshfit.save_tissue", "Save Tissue", ".toml"
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    def start(self, context: Context) -> None:
        arguments = {"values": _values(avatar_of(context).fleshfit), "path": _path(self.filepath)}
        jobs.start("tissue", arguments, lambda reply: None)


class Simulate(StartsJob, Operator):
    """Simulate the flesh through the motion, at the scene's frame rate"""

    bl_idname, bl_label = "fleshfit.simulate", "Simulate"

    def start(self, context: Context) -> None:
        its_scene, avatar = _finder(context.scene), _finder(avatar_of(context))
        settings = avatar().fleshfit
        if settings.motion == FROM_FILE and not settings.motion_path:
            raise jobs.JobError("Choose a motion file first.")
        arguments = {
            "values": _values(settings),
            "motion": _path(settings.motion_path) if settings.motion == FROM_FILE else settings.motion,
            "joint_map": _path(settings.joint_map),
            "span": (settings.start, settings.end or None),
            "frame_rate": _frame_rate(context),
            "model": _model(context),
        }
        body = base64.b64decode(settings.body)
        jobs.start("simulation", arguments, lambda reply: scene.show_simulation(its_scene(), avatar(), reply), body)


class Reset(Operator):
    """Go back to the values interpolated for this body's shape"""

    bl_idname, bl_label, bl_options = "fleshfit.reset", "Reset", {"UNDO"}
    everywhere: BoolProperty(name="All Points", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return avatar_of(context) is not None

    def execute(self, context: Context) -> set[str]:
        tissue = avatar_of(context).fleshfit
        for point in tissue.points if self.everywhere else [tissue.points[tissue.active_point]]:
            for parameter in point.parameters:
                parameter.value = parameter.interpolated
        return {"FINISHED"}


class Cancel(Operator):
    """Stop the running job, and leave the scene as it is"""

    bl_idname, bl_label = "fleshfit.cancel", "Cancel"

    def execute(self, context: Context) -> set[str]:
        jobs.cancel()
        return {"FINISHED"}


class Wait(Operator):
    """For scripts: wait until the running job's result is in the scene"""

    bl_idname, bl_label, bl_options = "fleshfit.wait", "Wait for fleshfit", {"INTERNAL"}

    def execute(self, context: Context) -> set[str]:
        while (pause := jobs.poll()) is not None:
            time.sleep(pause)
        if jobs.status.message:
            self.report({"ERROR" if jobs.status.failed else "WARNING"}, jobs.status.message)
        return {"CANCELLED" if jobs.status.failed else "FINISHED"}


CLASSES = (MakeAvatar, PreviewCube, SaveTissue, Simulate, Reset, Cancel, Wait)
