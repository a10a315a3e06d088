"""Cycles, set up to give a picture and its labels in one pass."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from blender_gen.backend.props import Model
from blender_gen.backend.stage import FAR, Stage
from blender_gen.formats import decode_exr
from blender_gen.frame import Frame
from blender_gen.scene.description import Scene, View
from blender_gen.scene.shapes import moved

BLENDER_VERSION = ".".join(map(str, bpy.app.version))

_SAMPLES = 3  # the fewest that reach 34 dB against a converged render
_SAMPLES_WITHOUT_DENOISER = 24


class Renderer:
    """Takes over this process's Blender. `samples` and `threads` of 0 mean the usual and all."""

    def __init__(
        self, samples: int = 0, threads: int = 0, gpu: bool = False, props: Sequence[Model] = ()
    ) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self._props = props
        self.stage = Stage()
        self.scene = self.stage.scene
        self._set_output(threads)
        self._set_light_paths()
        self._set_sampling(samples)
        if gpu and _enable_gpus():
            self.scene.cycles.device = "GPU"

    def render(self, scene: Scene) -> list[Frame]:
        placed = [
            mesh
            for prop in scene.props
            for mesh in moved(self._props[prop.index].meshes, prop.transform)
        ]
        self.stage.set(replace(scene, meshes=scene.meshes + placed))
        return [self.shoot(view) for view in scene.views]

    def shoot(self, view: View) -> Frame:
        """Cycles takes depth and object index from its first sample, at the pixel's centre."""
        self.stage.aim(view)
        bpy.ops.render.render()
        with tempfile.TemporaryDirectory(dir=bpy.app.tempdir) as folder:
            path = Path(folder, "passes.exr")
            bpy.data.images["Render Result"].save_render(str(path))
            layers = decode_exr(path.read_bytes())
        passes = {name.partition(".")[2]: values for name, values in layers.items()}
        depth = passes["Depth.Z"]
        return Frame(
            radiance=np.stack([passes[f"Combined.{channel}"] for channel in "RGB"], axis=-1),
            depth=np.where((depth > 0) & (depth < FAR), depth, np.float32(np.inf)),
            person=passes["Object Index.X" if bpy.app.version >= (5, 0) else "IndexOB.X"].copy(),
        )

    def _set_output(self, threads: int) -> None:
        render, layer = self.scene.render, self.scene.view_layers[0]
        render.engine = "CYCLES"
        render.use_compositing = render.use_sequencer = False
        if threads:
            render.threads_mode, render.threads = "FIXED", threads
        layer.use_pass_z = layer.use_pass_object_index = True
        file = render.image_settings
        if bpy.app.version >= (5, 0):
            file.media_type, file.use_exr_interleave = "MULTI_LAYER_IMAGE", True
        file.file_format, file.color_depth, file.exr_codec = "OPEN_EXR_MULTILAYER", "32", "NONE"

    def _set_light_paths(self) -> None:
        cycles = self.scene.cycles
        cycles.max_bounces = 0  # one more ray still finds the sky, or the shaders' fill light
        cycles.caustics_reflective = cycles.caustics_refractive = False
        self.scene.world.cycles.sampling_method = "NONE"  # the sky is smooth

    def _set_sampling(self, samples: int) -> None:
        import _cycles  # exists only once bpy has loaded

        cycles = self.scene.cycles
        cycles.use_adaptive_sampling = False
        cycles.use_denoising = _cycles.with_openimagedenoise
        cycles.samples = samples or (
            _SAMPLES if cycles.use_denoising else _SAMPLES_WITHOUT_DENOISER
        )
        cycles.pixel_filter_type = "BOX"  # `develop` spreads the samples further, with less noise
        cycles.denoising_prefilter = "FAST"
        if bpy.app.version >= (4, 2):
            cycles.sampling_pattern = "TABULATED_SOBOL"  # blue noise costs a third more a sample
            cycles.use_light_tree = False
            cycles.denoising_quality = "FAST"


def _enable_gpus() -> bool:
    """Turns on every GPU of the best kind that this machine has, if it has any."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    built_in = {kind for kind, *_ in preferences.get_device_types(bpy.context)}
    for kind in ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI"):
        devices = preferences.get_devices_for_type(kind) if kind in built_in else []
        if any(device.type == kind for device in devices):
            preferences.compute_device_type = kind
            for device in devices:
                device.use = device.type == kind
            return True
    return False
