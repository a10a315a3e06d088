"""Turns a description into Blender's objects, lamps and camera."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from blender_gen.backend.batches import Batch, batches
from blender_gen.backend.shaders import paint_sky, surface_material
from blender_gen.scene.description import Array, Lamp, Scene, Sky, Texture, View

FAR = 1e5  # metres; anything beyond is sky
_NEAR = 0.01
_TO_BLENDER_AXES = np.diag([1.0, -1.0, -1.0, 1.0])


class Stage:
    """Holds one scene at a time."""

    def __init__(self) -> None:
        self.scene = bpy.context.scene
        self.scene.world = bpy.data.worlds.new("sky")
        self.scene.camera = self._link(bpy.data.cameras.new("camera"))
        self._contents: list[Any] = []
        self._materials: dict[tuple[str, str], Any] = {}
        self._images: dict[str, Any] = {}

    def set(self, scene: Scene) -> None:
        self._clear()
        fill = scene.ambient or _daylight_fill(scene.sky)
        for batch in batches(scene):
            self._add_batch(batch, fill)
        for lamp in scene.lamps:
            self._add_lamp(lamp)
        self._add_sun(scene.sky)
        paint_sky(self.scene.world, scene.sky)

    def aim(self, view: View) -> None:
        camera, render, lens = view.camera, self.scene.render, self.scene.camera.data
        render.resolution_x, render.resolution_y = camera.width, camera.height
        aspect = camera.fx / camera.fy
        render.pixel_aspect_x, render.pixel_aspect_y = max(1, 1 / aspect), max(1, aspect)
        lens.sensor_fit = "HORIZONTAL"
        lens.lens = camera.fx * lens.sensor_width / camera.width
        lens.shift_x = ((camera.width - 1) / 2 - camera.cx) / camera.width
        lens.shift_y = (camera.cy - (camera.height - 1) / 2) * aspect / camera.width
        lens.clip_start, lens.clip_end = _NEAR, FAR
        self.scene.camera.matrix_world = Matrix((view.pose @ _TO_BLENDER_AXES).tolist())

    def _clear(self) -> None:
        # Cycles keeps its copy between a clip's views only: across scenes it hoards every texture.
        self.scene.render.use_persistent_data = False
        self.scene.render.use_persistent_data = True
        bpy.data.batch_remove([*self._contents, *self._materials.values(), *self._images.values()])
        self._contents, self._materials, self._images = [], {}, {}

    def _link(self, data: Any) -> Any:
        thing = bpy.data.objects.new(data.name, data)
        self.scene.collection.objects.link(thing)
        return thing

    def _add_batch(self, batch: Batch, ambient: float) -> None:
        mesh = _mesh(batch)
        mesh.materials.append(self._material(batch))
        self._contents.append(mesh)
        for transform in [np.eye(4)] if batch.copies is None else batch.copies:
            thing = self._link(mesh)
            thing.matrix_world = Matrix(transform.tolist())
            thing.pass_index = batch.person
            thing.color = (ambient, ambient, ambient, 1)  # read by the shaders' fill light
            self._contents.append(thing)

    def _material(self, batch: Batch) -> Any:
        texture = batch.texture
        if texture and texture.name not in self._images:
            self._images[texture.name] = _image(texture)
        key = (batch.finish, texture.name if texture else "")
        if key not in self._materials:
            mean = texture.pixels[::7, ::7].mean(axis=(0, 1)) if texture else (1.0, 1.0, 1.0)
            self._materials[key] = surface_material(batch.finish, self._images.get(key[1]), mean)
        return self._materials[key]

    def _add_light(self, kind: str, colour: Any, energy: float, towards: Any) -> Any:
        light = bpy.data.lights.new("light", kind)
        light.color, light.energy = colour, energy
        thing = self._link(light)
        thing.rotation_euler = Vector(towards).to_track_quat("-Z", "Y").to_euler()
        thing.visible_camera = False
        self._contents += [light, thing]
        return thing

    def _add_lamp(self, lamp: Lamp) -> None:
        thing = self._add_light(lamp.kind.upper(), lamp.colour, lamp.watts, lamp.direction)
        thing.location = lamp.position
        if lamp.kind == "area":
            thing.data.size = lamp.size
        else:
            thing.data.shadow_soft_size = lamp.size / 2

    def _add_sun(self, sky: Sky) -> None:
        strength = max(sky.sun_colour)
        if strength > 0:
            colour = np.divide(sky.sun_colour, strength)
            sun = self._add_light("SUN", colour, strength, np.negative(sky.sun_direction))
            sun.data.angle = sky.sun_angle


def _daylight_fill(sky: Sky) -> float:
    """The radiance of an average outdoor surface: a quarter of the light that reaches it."""
    sun = np.mean(sky.sun_colour) * (0.2 + 0.4 * max(sky.sun_direction[2], 0)) / np.pi
    return float(0.25 * (sun + 0.6 * np.mean([sky.zenith, sky.horizon])))


def _floats(values: Array) -> Array:
    return np.ascontiguousarray(values, np.float32).ravel()


def _mesh(batch: Batch) -> Any:
    mesh = bpy.data.meshes.new(batch.finish)
    count = len(batch.faces)
    mesh.vertices.add(len(batch.vertices))
    mesh.loops.add(3 * count)
    mesh.polygons.add(count)
    mesh.polygons.foreach_set("loop_start", np.arange(0, 3 * count, 3, dtype=np.int32))
    _set_geometry(mesh, _floats(batch.vertices), batch.faces.astype(np.int32).ravel(), batch.smooth)
    mesh.attributes.new("paint", "FLOAT_COLOR", "POINT").data.foreach_set(
        "color", _floats(batch.paint)
    )
    if batch.normals is not None:
        outward = mesh.attributes.new("outward", "FLOAT_VECTOR", "POINT")
        outward.data.foreach_set("vector", _floats(batch.normals))
    if batch.uv is not None:
        mesh.uv_layers.new(do_init=False).data.foreach_set("uv", _floats(batch.uv))
    mesh.update()
    return mesh


def _set_geometry(mesh: Any, positions: Array, corners: Array, smooth: Array) -> None:
    mesh.vertices.foreach_set("co", positions)
    mesh.loops.foreach_set("vertex_index", corners)
    mesh.polygons.foreach_set("use_smooth", smooth)
    if bpy.app.version < (4, 0):
        mesh.polygons.foreach_set("loop_total", np.full(len(smooth), 3, np.int32))


def _image(texture: Texture) -> Any:
    height, width = texture.pixels.shape[:2]
    image = bpy.data.images.new("texture", width, height, float_buffer=True, is_data=True)
    pixels = np.ones((height, width, 4), np.float32)
    pixels[..., :3] = texture.pixels
    image.pixels.foreach_set(pixels.ravel())
    return image
