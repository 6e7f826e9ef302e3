"""Runs inside Blender's Python: `python in_blender.py FOLDER STAGE`. It acts as a user would, and records what it sees.

test_addon.py does the judging.
"""

import importlib
import json
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np

MODULE = "bl_ext.user_default.fleshfit"
folder = Path(sys.argv[1])
given = json.loads((folder / "given.json").read_text())
ops, seen = bpy.ops.fleshfit, {}


def evaluated(target, frame):
    bpy.context.scene.frame_set(frame)
    target = target.evaluated_get(bpy.context.evaluated_depsgraph_get())
    vertices = np.empty((len(target.data.vertices), 3), np.float32)
    target.data.vertices.foreach_get("co", vertices.ravel())
    return vertices @ np.array(target.matrix_world)[:3, :3].T + target.matrix_world.translation


def error_of(operator):
    try:
        operator()
        ops.wait()
    except RuntimeError as error:
        return str(error)
    return ""


def values_of(avatar):
    return [[parameter.value for parameter in point.parameters] for point in avatar.fleshfit.points]


class Layout:
    """Blender draws nothing without a window. This holds a panel's calls to the real signatures, icons and names."""

    def __init__(self, calls):
        self.calls = calls

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert all(option in parameters for option in options), (name, options)
            assert "icon" not in options or options["icon"] in parameters["icon"].enum_items
            if name == "prop":
                assert arguments[1] in arguments[0].bl_rna.properties
            if name == "operator":
                getattr(ops, arguments[0].removeprefix("fleshfit.")).get_rna_type()
            self.calls.append(f"{name} {options.get('text', arguments[-1] if arguments else '')}")
            return Layout(self.calls)

        return call


def drawn():
    calls, region = [], SimpleNamespace(width=300)
    context = SimpleNamespace(
        region=region, **{n: getattr(bpy.context, n) for n in ("scene", "view_layer", "preferences")}
    )
    for panel in importlib.import_module(f"{MODULE}.panels").CLASSES:
        if not hasattr(panel, "poll") or panel.poll(context):
            panel.draw(SimpleNamespace(layout=Layout(calls)), context)
    return calls


def use():
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.extensions.package_install_files(filepath=given["zip"], repo="user_default", enable_on_install=True)
    preferences, jobs = bpy.context.preferences.addons[MODULE].preferences, importlib.import_module(f"{MODULE}.jobs")
    for name, python in (("unset", ""), ("missing", str(folder / "no" / "python")), ("bare", sys.executable)):
        preferences.python = python
        seen[f"python_{name}"] = error_of(ops.make_avatar)
    seen["drawn_error"] = drawn()
    preferences.python = given["python"]

    recipe = bpy.context.scene.fleshfit
    recipe.measurements = "hieght=170cm"
    seen["misspelt"] = error_of(ops.make_avatar)
    recipe.measurements = "height = 181 cm, weight=90kg"
    for source, path in (("measurements", ""), ("scan", given["scan"]), ("body", given["body"])):
        recipe.source, recipe.path = source, path
        ops.make_avatar()
        ops.wait()
        avatar = bpy.context.view_layer.objects.active
        seen[f"from_{source}"] = evaluated(avatar, 1)
    avatar.name, tissue = "Subject", avatar.fleshfit
    seen["interpolated"] = values_of(avatar)

    belly = tissue.points.find("belly")
    marker = next(child for child in avatar.children if child.fleshfit.marks == belly)
    bpy.context.view_layer.objects.active = marker
    parameters = tissue.points[tissue.active_point].parameters
    parameters["Thickness (mm)"].value = 1e6
    seen["clamped"] = parameters["Thickness (mm)"].value
    ops.reset()
    seen["after_reset"] = values_of(avatar)
    parameters["Thickness (mm)"].value, parameters["Normal modulus (kPa)"].value = 45, 2.5
    ops.save_tissue(filepath=str(folder / "tissue.toml"))
    ops.wait()
    ops.preview_cube()
    ops.wait()
    seen["cube"] = [evaluated(tissue.cube, frame) for frame in (1, 7)]
    tissue.active_point = tissue.points.find("calf")
    seen["selected"] = [each.name[:6] for each in avatar.children if each.select_get()]

    tissue.motion, tissue.motion_path = "FILE", str(folder / "gone.bvh")
    seen["no_motion"] = error_of(ops.simulate)
    tissue.motion = "run"
    ops.simulate()
    job, seen["busy"] = jobs.status.job, not ops.simulate.poll()
    while jobs.poll() and not jobs.status.progress:
        time.sleep(0.05)
    seen["progress"], seen["drawn_busy"] = jobs.status.progress, drawn()
    ops.cancel()
    seen["cancelled"] = [job.process.returncode != 0, not job.folder.exists(), avatar.data.shape_keys is None]

    tissue.start, tissue.end = given["span"]
    ops.simulate()
    ops.wait()
    seen["frames"] = [evaluated(avatar, frame) for frame in range(1, 8)]
    seen["marker"] = list(marker.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world.translation)
    seen["edited"] = values_of(avatar)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"))
    seen["edited_reopened"] = values_of(bpy.data.objects["Subject"])
    bpy.ops.preferences.addon_disable(module=MODULE)
    assert not hasattr(bpy.types, "FLESHFIT_PT_avatar")


def reopen():
    """In a Blender without the add-on."""
    bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"), use_scripts=False)
    avatar = bpy.data.objects["Subject"]
    seen["frames"] = [evaluated(avatar, frame) for frame in range(1, 8)]
    seen["colours"] = [list(each.color_srgb) for each in avatar.data.color_attributes.active_color.data]
    seen["variance"] = [each.value for each in avatar.data.attributes["motion_variance_mm"].data]


def import_exports():
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = given["frame_rate"]
    bpy.ops.wm.obj_import(filepath=str(folder / "rest.obj"))
    cache = bpy.context.object.modifiers.new("Cache", "MESH_CACHE")
    cache.cache_format, cache.filepath = "PC2", str(folder / "animation.pc2")
    seen["pc2"] = [evaluated(bpy.context.object, frame) for frame in range(given["frames"])]
    for name, count in (("animation", given["frames"]), ("body", 1)):
        bpy.ops.import_scene.gltf(filepath=str(folder / f"{name}.glb"))
        mesh = next(each for each in bpy.context.selected_objects if each.type == "MESH")
        seen[name] = [evaluated(mesh, frame) for frame in range(count)]


def convert_bvh():
    """Through Blender's importer and exporter, which turns Y up into Z up and gives every joint position channels."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_anim.bvh(filepath=str(folder / "in.bvh"), update_scene_fps=True)
    armature = bpy.context.object
    seen["names"], seen["heads"] = [bone.name for bone in armature.pose.bones], []
    for frame in range(1, given["frames"] + 1):
        bpy.context.scene.frame_set(frame)
        seen["heads"].append([list(armature.matrix_world @ bone.head) for bone in armature.pose.bones])
    bpy.ops.export_anim.bvh(
        filepath=str(folder / "out.bvh"), frame_start=1, frame_end=given["frames"], rotate_mode="YZX"
    )


globals()[sys.argv[2]]()
np.savez(folder / f"{sys.argv[2]}.npz", **{name: np.array(value) for name, value in seen.items()})
sys.stdout.flush()
os._exit(0)  # the bpy 4.2 module can crash in its own exit handlers, after Python has shut down
