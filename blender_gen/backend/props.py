"""Reads the user's models into plain meshes. Nothing else of their files reaches a scene."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from blender_gen import srgb
from blender_gen.errors import Refusal
from blender_gen.scene.description import Array, Material, Mesh, Point, Texture
from blender_gen.scene.shapes import face_normals

_LONGEST_SIDES = (0.01, 20.0)  # metres; outside these the file's unit is wrong
_TEXTURE_SIDE = 1024


@dataclass(frozen=True)
class Model:
    """Stands on z = 0, centred on the origin."""

    meshes: list[Mesh]
    size: Point


def load_prop(path: Path) -> Model:
    """Replaces whatever this process's Blender holds."""
    _open(path)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    meshes = [mesh for instance in instances for mesh in _meshes(instance, path)]
    if not meshes:
        raise Refusal(f"{path}: there is no mesh in it; take it out of the props folder")
    points = np.concatenate([mesh.vertices for mesh in meshes])
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    if not _LONGEST_SIDES[0] <= size.max() <= _LONGEST_SIDES[1]:
        raise Refusal(f"{path}: it is {size.max():.3g} m long; export it at its size in metres")
    base = low + size * (0.5, 0.5, 0)
    standing = [replace(mesh, vertices=mesh.vertices - base) for mesh in meshes]
    return Model(standing, tuple(size.tolist()))


def _open(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    try:
        if path.suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
        elif path.suffix.lower() == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(path))
        else:
            vars(np).setdefault("bool", bool)  # Blender 3.4 uses this alias, which numpy 1.24 lacks
            bpy.ops.import_scene.gltf(filepath=str(path))
    except RuntimeError as error:
        cause = " ".join(str(error).split())[-200:]
        raise Refusal(f"{path}: Blender cannot read it ({cause}); export it again") from error


def _read(items: Any, name: str, width: int, dtype: type = np.float32) -> Array:
    values: Array = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def _meshes(instance: Any, path: Path) -> Iterator[Mesh]:
    """One mesh for each material, with a vertex for each corner so that UV seams survive."""
    thing = instance.object
    if thing.type != "MESH" or thing.hide_render:
        return
    data, transform = thing.data, np.array(instance.matrix_world)
    data.calc_loop_triangles()
    vertices = _read(data.vertices, "co", 3) @ transform[:3, :3].T + transform[:3, 3]
    corners = vertices[_read(data.loops, "vertex_index", 1, np.int32)[:, 0]]
    uv = _read(data.uv_layers.active.data, "uv", 2) if data.uv_layers else np.zeros_like(corners)
    faces = _read(data.loop_triangles, "loops", 3, np.int32)
    slots = _read(data.loop_triangles, "material_index", 1, np.int32)[:, 0]
    materials = [slot.material for slot in thing.material_slots] or [None]
    for slot in np.unique(slots):
        used = np.hstack([corners, uv[:, :2]])[faces[slots == slot].ravel()]
        points, welded = np.unique(used, axis=0, return_inverse=True)
        material = _material(materials[min(slot, len(materials) - 1)], path)
        mesh = Mesh(points[:, :3], welded.reshape(-1, 3), material, uv=points[:, 3:])
        yield replace(mesh, smooth=_is_rounded(mesh))


def _is_rounded(mesh: Mesh) -> bool:
    """Whether smooth shading would leave the faces' normals nearly where they are."""
    normals = face_normals(mesh.vertices[mesh.faces])
    summed = np.zeros_like(mesh.vertices)
    np.add.at(summed, mesh.faces, normals[:, None])
    return bool(
        np.linalg.norm(summed, axis=1).sum() > 0.9 * 3 * np.linalg.norm(normals, axis=1).sum()
    )


def _material(source: Any, path: Path) -> Material:
    """Base colour, its picture, roughness and metalness of the Principled shader."""
    if source is None:
        return Material((0.6, 0.6, 0.6))
    nodes = source.node_tree.nodes if source.node_tree else []
    shader = next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)
    if shader is None:
        return Material(source.diffuse_color[:3])
    base, metallic = shader.inputs["Base Color"], shader.inputs["Metallic"]
    image = next(_images_feeding(base), None)
    return Material(
        colour=(1.0, 1.0, 1.0) if image else base.default_value[:3],
        texture=_texture(image, path) if image else None,
        roughness=shader.inputs["Roughness"].default_value,
        metallic=not metallic.is_linked and metallic.default_value > 0.5,
    )


def _images_feeding(socket: Any) -> Iterator[Any]:
    for link in socket.links:
        if link.from_node.type == "TEX_IMAGE" and link.from_node.image:
            yield link.from_node.image
        for upstream in link.from_node.inputs:
            yield from _images_feeding(upstream)


def _texture(image: Any, path: Path) -> Texture:
    if 0 in image.size[:]:
        raise Refusal(f"{path}: its texture {image.filepath} is missing; put it beside the model")
    width, height = (min(side, _TEXTURE_SIDE) for side in image.size)
    image.scale(width, height)
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    colour = pixels[..., :3]
    if not image.is_float:  # 8-bit pictures arrive still encoded as sRGB
        colour = srgb.decode(colour)
    return Texture(f"{path}:{image.name}", colour)
