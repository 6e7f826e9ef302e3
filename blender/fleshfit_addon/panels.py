"""The fleshfit tab of the 3D view's sidebar."""

import textwrap

from bpy.types import Context, Panel

from .jobs import status
from .properties import FROM_FILE, avatar_of

PIXELS_A_LETTER = 7


class InSidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "fleshfit"


class OfAvatar(InSidebar):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return avatar_of(context) is not None


class StatusPanel(InSidebar, Panel):
    bl_idname, bl_label, bl_order = "FLESHFIT_PT_status", "Status", 3

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(status.job or status.message)

    def draw(self, context: Context) -> None:
        if status.job:
            row = self.layout.row(align=True)
            row.progress(factor=status.progress, text=f"{status.progress:.0%}" if status.progress else "Working…")
            row.operator("fleshfit.cancel", text="", icon="CANCEL")
        column = self.layout.column(align=True)
        column.alert = status.failed
        letters = context.region.width / (PIXELS_A_LETTER * (context.preferences.system.ui_scale or 1))
        for line in textwrap.wrap(status.message, max(int(letters) - 6, 20)):
            column.label(text=line, translate=False)


class AvatarPanel(InSidebar, Panel):
    bl_idname, bl_label, bl_order = "FLESHFIT_PT_avatar", "New Avatar", 0

    def draw(self, context: Context) -> None:
        recipe = context.scene.fleshfit
        self.layout.prop(recipe, "source")
        if recipe.source == "measurements":
            self.layout.prop(recipe, "measurements", text="")
        else:
            self.layout.prop(recipe, "path")
        if recipe.source == "scan":
            self.layout.prop(recipe, "scan_measurements")
        if recipe.source != "body":
            self.layout.prop(recipe, "sex")
        self.layout.operator("fleshfit.make_avatar", icon="OUTLINER_OB_ARMATURE")


class TissuePanel(OfAvatar, Panel):
    bl_idname, bl_label, bl_order = "FLESHFIT_PT_tissue", "Control Points", 1

    def draw(self, context: Context) -> None:
        tissue = avatar_of(context).fleshfit
        self.layout.template_list("UI_UL_list", "fleshfit_points", tissue, "points", tissue, "active_point", rows=6)
        point = tissue.points[tissue.active_point]
        column = self.layout.column(align=True)
        column.label(text=f"{point.name}, on both sides")
        for parameter in point.parameters:
            column.prop(parameter, "value", text=parameter.name)
        row = self.layout.row(align=True)
        row.operator("fleshfit.reset", text="Reset Point")
        row.operator("fleshfit.reset", text="Reset All").everywhere = True
        self.layout.operator("fleshfit.preview_cube", icon="MESH_CUBE")
        self.layout.operator("fleshfit.save_tissue", icon="FILE_TICK")


class MotionPanel(OfAvatar, Panel):
    bl_idname, bl_label, bl_order = "FLESHFIT_PT_motion", "Simulation", 2

    def draw(self, context: Context) -> None:
        settings = avatar_of(context).fleshfit
        self.layout.prop(settings, "motion")
        if settings.motion == FROM_FILE:
            self.layout.prop(settings, "motion_path")
            self.layout.prop(settings, "joint_map")
        row = self.layout.row(align=True)
        row.prop(settings, "start")
        row.prop(settings, "end")
        self.layout.operator("fleshfit.simulate", icon="PHYSICS")
        if settings.peak_variance:
            self.layout.label(text=f"Colours: 0 (blue) to {settings.peak_variance:.1f} mm (red)")


CLASSES = (StatusPanel, AvatarPanel, TissuePanel, MotionPanel)
