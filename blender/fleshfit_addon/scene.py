"""Turning fleshfit's arrays into Blender's objects."""

import base64

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from .jobs import JobError, Reply

COLOURS = "motion_variance"
MARKER_RADIUS = 0.012
# The cube is shown enlarged, beside the avatar.
CUBE_SIZE, CUBE_PLACE = 0.3, (1.2, 0.0, 0.0)


def add_avatar(scene: Scene, reply: Reply) -> None:
    collection = bpy.data.collections.new("Avatar")
    scene.collection.children.link(collection)
    avatar = _mesh_object("Avatar", reply["vertices"], reply["faces"], collection)
    avatar.data.shade_smooth()
    avatar.location = scene.cursor.location
    avatar.scale = [1 / scene.unit_settings.scale_length] * 3
    avatar.fleshfit.body = base64.b64encode(reply["body"]).decode()
    avatar.fleshfit.builtin_motions = " ".join(reply["motions"])
    for index, ((name, vertices), values) in enumerate(zip(reply["points"].items(), reply["values"], strict=True)):
        point = avatar.fleshfit.points.add()
        point.name = name
        for (label, low, high), value in zip(reply["parameters"], values, strict=True):
            parameter = point.parameters.add()
            parameter.name, parameter.low, parameter.high = label, low, high
            parameter.value = parameter.interpolated = value
        sides = zip((".L", ".R"), vertices, strict=True) if len(set(vertices)) > 1 else [("", vertices[0])]
        for side, vertex in sides:
            marker = bpy.data.objects.new(name + side, None)
            marker.empty_display_type, marker.empty_display_size = "SPHERE", MARKER_RADIUS
            marker.parent, marker.parent_type, marker.parent_vertices = avatar, "VERTEX", [vertex] * 3
            marker.lock_location = marker.lock_rotation = marker.lock_scale = [True] * 3
            marker.fleshfit.marks = index
            collection.objects.link(marker)
    if bpy.context.scene == scene and bpy.context.mode == "OBJECT":
        for other in bpy.context.view_layer.objects.selected.values():
            other.select_set(False)
        avatar.select_set(True)
        bpy.context.view_layer.objects.active = avatar


def show_cube(scene: Scene, avatar: Object, point: str, reply: Reply) -> None:
    if old := avatar.fleshfit.cube:
        bpy.data.meshes.remove(old.data)
    cube = _mesh_object(f"Cube of {point}", reply["frames"][0], reply["faces"], avatar.users_collection[0])
    cube.parent, cube.location, cube.scale, cube.show_wire = avatar, CUBE_PLACE, [CUBE_SIZE] * 3, True
    avatar.fleshfit.cube = cube
    _animate(scene, cube, reply["frames"])


def show_simulation(scene: Scene, avatar: Object, reply: Reply) -> None:
    if avatar.mode == "EDIT":
        bpy.ops.object.mode_set(mode="OBJECT")
    if len(avatar.data.vertices) != len(reply["variance"]):
        raise JobError(f"{avatar.name} has gained or lost vertices since it was made. Make the avatar again.")
    if avatar.data.users > 1:
        avatar.data = avatar.data.copy()
    mesh = avatar.data
    _animate(scene, avatar, reply["frames"])
    for name, kind, field, values in (
        (COLOURS, "FLOAT_COLOR", "color_srgb", np.pad(reply["colours"], [(0, 0), (0, 1)], constant_values=1)),
        ("motion_variance_mm", "FLOAT", "value", reply["variance"]),
    ):
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT")
        attribute.data.foreach_set(field, values.astype(np.float32).ravel())
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = COLOURS
    avatar.fleshfit.peak_variance = reply["variance"].max()
    if not mesh.materials:
        mesh.materials.append(_colormap_material())
    for area in (area for window in bpy.context.window_manager.windows for area in window.screen.areas):
        if area.type == "VIEW_3D":
            area.spaces.active.shading.color_type = "VERTEX"


def _z_up(points: np.ndarray) -> np.ndarray:
    """fleshfit has Y up and faces +Z; Blender has Z up and its front view looks at −Y."""
    return np.ascontiguousarray(points[:, [0, 2, 1]] * [1, -1, 1], np.float32)


def _mesh_object(name: str, vertices: np.ndarray, faces: np.ndarray, collection: Collection) -> Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(_z_up(vertices).tolist(), [], faces.tolist())
    target = bpy.data.objects.new(name, mesh)
    collection.objects.link(target)
    return target


def _animate(scene: Scene, target: Object, frames: np.ndarray) -> None:
    """An absolute shape key a frame. Unlike a cache file, they are saved, moved and rendered with the .blend file."""
    target.shape_key_clear()
    target.shape_key_add(name="Rest", from_mix=False)
    times = []
    for index, vertices in enumerate(frames):
        key = target.shape_key_add(name=f"Frame {index}", from_mix=False)
        key.interpolation = "KEY_LINEAR"
        key.points.foreach_set("co", _z_up(vertices).ravel())
        times.append((scene.frame_start + index, key.frame))
    target.data.shape_keys.use_relative = False
    # A driver's curve is reached in the same way in every version of Blender, which an action's is not.
    curve = target.data.shape_keys.driver_add("eval_time")
    curve.driver.expression, curve.extrapolation = "frame", "CONSTANT"
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.keyframe_points.clear()
    for frame, time in times:
        curve.keyframe_points.insert(frame, time, options={"FAST"}).interpolation = "LINEAR"
    curve.update()
    scene.frame_end = max(scene.frame_end, times[-1][0])


def _colormap_material() -> bpy.types.Material:
    material = bpy.data.materials.new("Motion Variance")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    tree = material.node_tree
    colours = tree.nodes.new("ShaderNodeVertexColor")
    colours.layer_name, colours.location = COLOURS, (-250, 250)
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    tree.links.new(colours.outputs["Color"], surface.inputs["Base Color"])
    return material
