"""fleshfit in Blender. The add-on only shows and edits; all the computing is done by fleshfit's own Python."""

import bpy

from . import jobs, operators, panels, properties

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*properties.CLASSES, *operators.CLASSES, *panels.CLASSES)
)


def register() -> None:
    _register_classes()
    bpy.types.Object.fleshfit = bpy.props.PointerProperty(type=properties.Avatar)
    bpy.types.Scene.fleshfit = bpy.props.PointerProperty(type=properties.Recipe)
    bpy.app.handlers.load_pre.append(jobs.cancel)


def unregister() -> None:
    jobs.cancel()
    bpy.app.handlers.load_pre.remove(jobs.cancel)
    del bpy.types.Object.fleshfit, bpy.types.Scene.fleshfit
    _unregister_classes()
