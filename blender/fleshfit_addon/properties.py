"""What the add-on keeps in the .blend file. Names and limits of points and parameters come from fleshfit."""

from functools import cache

import bpy
from bpy.props import CollectionProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import AddonPreferences, Context, Object, PropertyGroup

FROM_FILE = "FILE"


def avatar_of(context: Context) -> Object | None:
    """The active avatar, also while one of its markers or its cube is the active object."""
    active = context.view_layer.objects.active
    return next((each for each in (active, active and active.parent) if each and each.fleshfit.body), None)


class Preferences(AddonPreferences):
    bl_idname = __package__
    python: StringProperty(name="Python", subtype="FILE_PATH", description="The Python that has fleshfit installed")
    model: StringProperty(
        name="Body Model", subtype="FILE_PATH", description="Your SMPL, SMPL+H or SMPL-X file; empty for the open model"
    )

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "python")
        self.layout.prop(self, "model")


class Recipe(PropertyGroup):
    source: EnumProperty(
        name="From",
        items=[("measurements", "Measurements", ""), ("scan", "Scan", ""), ("body", "Saved Body", "A body.npz file")],
    )
    measurements: StringProperty(
        name="Measurements", default="height=170cm weight=75kg", description="Any of them, such as waist=85cm"
    )
    scan_measurements: StringProperty(name="Known", description="Optional tape values, such as height=170cm")
    sex: EnumProperty(name="Sex", items=[("unknown", "Not Given", ""), ("female", "Female", ""), ("male", "Male", "")])
    path: StringProperty(name="File", subtype="FILE_PATH")


def _keep_within_limits(self: "Parameter", context: Context) -> None:
    if not self.low <= self.value <= self.high:
        self.value = min(max(self.value, self.low), self.high)


class Parameter(PropertyGroup):
    value: FloatProperty(name="Value", precision=3, step=2, update=_keep_within_limits, options=set())
    interpolated: FloatProperty()
    low: FloatProperty()
    high: FloatProperty()


class Point(PropertyGroup):
    parameters: CollectionProperty(type=Parameter)


def _active_point(self: "Avatar") -> int:
    active = bpy.context.view_layer.objects.active
    is_marker = active and active.parent == self.id_data and active.fleshfit.marks >= 0
    return active.fleshfit.marks if is_marker else self.last_point


def _select_point(self: "Avatar", index: int) -> None:
    self.last_point = index
    objects = bpy.context.view_layer.objects
    for child in self.id_data.children:
        if child.name in objects:
            child.select_set(child.fleshfit.marks == index)
    objects.active = self.id_data


@cache  # Blender does not keep these strings alive itself
def _motion_items(names: str) -> list[tuple[str, str, str]]:
    builtin = [(name, name.replace("_", " ").title(), "") for name in names.split()]
    return [*builtin, (FROM_FILE, "From File", "A BVH or AMASS file")]


class Avatar(PropertyGroup):
    body: StringProperty(description="The body.npz file, in Base64")
    points: CollectionProperty(type=Point)
    last_point: IntProperty()
    active_point: IntProperty(name="Control Point", get=_active_point, set=_select_point, options=set())
    marks: IntProperty(default=-1, description="On a marker: the control point that it shows")
    cube: PointerProperty(type=Object)
    builtin_motions: StringProperty()
    motion: EnumProperty(name="Motion", items=lambda self, context: _motion_items(self.builtin_motions))
    motion_path: StringProperty(name="File", subtype="FILE_PATH", description="A BVH or AMASS file")
    joint_map: StringProperty(name="Joint Map", subtype="FILE_PATH", description="Only if the skeleton is not known")
    start: FloatProperty(name="From", min=0, description="Seconds into the motion")
    end: FloatProperty(name="To", min=0, description="Seconds into the motion; 0 for its end")
    peak_variance: FloatProperty(description="The top of the colour scale, in millimetres")


CLASSES = (Preferences, Recipe, Parameter, Point, Avatar)
