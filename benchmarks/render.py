"""Pairs per hour, against the plain way of driving Cycles. Needs the `bpy` wheel.

Plain means stock bounces, sampler and denoiser, the scene rebuilt for each frame, and one process
with every core. Both sides render the same scenes with the fewest samples that reach the target
against their own converged render. Start-up, scene building and file writing count.
"""

from __future__ import annotations

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from blender_gen.dataset import render_dataset
from blender_gen.folder import write_files
from blender_gen.frame import develop, metered_gain
from blender_gen.options import RenderOptions
from blender_gen.sample import make_sample
from blender_gen.scene.description import Array, Scene, View
from blender_gen.scene.draw import SceneSpec, draw_scene
from blender_gen.serve import silence_stdout

SCENES = 12
TARGET_DB = 34.0
CONVERGED_SAMPLES = 128
WINDOW = 80  # pixels; quality is measured in three such squares a frame, to converge in minutes
SPEC = SceneSpec()

_STOCK_SETTINGS = (
    "max_bounces", "caustics_reflective", "caustics_refractive", "use_adaptive_sampling",
    "sampling_pattern", "use_light_tree", "denoising_prefilter", "denoising_quality",
)  # fmt: skip


def run() -> dict[str, Any]:
    ours_samples, ours_db = in_child(_fewest_samples, False)
    plain_samples, plain_db = in_child(_fewest_samples, True)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        render_dataset(RenderOptions(Path(folder, "ours"), SCENES, samples=ours_samples, cpu=True))
        middle = time.perf_counter()
        in_child(_render_plainly, Path(folder, "plain"), plain_samples)
        end = time.perf_counter()
    ours, baseline = 3600 * SCENES / (middle - start), 3600 * SCENES / (end - middle)
    return {
        "unit": "pairs per hour",
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 2),
        "samples": {"ours": ours_samples, "baseline": plain_samples},
        "psnr_db": {"ours": round(ours_db, 2), "baseline": round(plain_db, 2)},
    }


def in_child(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), silence_stdout) as pool:
        return pool.submit(function, *arguments).result()


def _staged(scene: Scene, plain: bool, samples: int) -> Any:
    """A fresh renderer that holds the scene."""
    from blender_gen.backend.renderer import Renderer

    renderer = Renderer(samples)
    renderer.stage.set(scene)
    if plain:
        _restore_stock(renderer.scene)
    return renderer


def _restore_stock(blender_scene: Any) -> None:
    import bpy

    for name in _STOCK_SETTINGS:
        blender_scene.cycles.property_unset(name)
    blender_scene.world.cycles.property_unset("sampling_method")
    # Light has to bounce on from every surface. The fill light stays: without it the plain way
    # would be noisier, and the ratio flattering.
    for material in bpy.data.materials:
        tree = material.node_tree
        switch = tree.nodes["Material Output"].inputs["Surface"].links[0].from_node
        both = tree.nodes.new("ShaderNodeAddShader")
        for slot in (0, 1):
            tree.links.new(switch.inputs[slot + 1].links[0].from_socket, both.inputs[slot])
        tree.links.new(both.outputs[0], switch.inputs[1])


def _render_plainly(folder: Path, samples: int) -> None:
    def render(scene: Scene) -> list[Any]:
        return [_staged(scene, True, samples).shoot(scene.views[0])]

    for index in range(SCENES):
        write_files(folder, make_sample(SPEC, index, render, "plain"))


def _fewest_samples(plain: bool) -> tuple[int, float]:
    """The sample count, and the mean PSNR that it gives."""
    scenes = [draw_scene(SPEC, index) for index in range(SCENES)]
    converged = [_converged(scene, index, plain) for index, scene in enumerate(scenes)]
    for samples in range(1, CONVERGED_SAMPLES):
        measure = partial(_psnr, plain=plain, samples=samples)
        quality = float(np.mean(list(map(measure, scenes, converged))))
        if quality >= TARGET_DB:
            break
    return samples, quality


def _windows(view: View, index: int) -> list[View]:
    """One in each third of the rows and of the columns."""
    rng, camera = np.random.default_rng(index), view.camera
    thirds = np.stack([rng.permutation(3), np.arange(3)], axis=1) + rng.random((3, 2))
    corners = np.round(thirds / 3 * (camera.width - WINDOW, camera.height - WINDOW))
    window = partial(replace, camera, width=WINDOW, height=WINDOW)
    return [View(window(cx=camera.cx - x, cy=camera.cy - y), view.pose) for x, y in corners]


Reference = tuple[list[View], float, Array]  # windows, exposure, their pictures


def _converged(scene: Scene, index: int, plain: bool) -> Reference:
    renderer = _staged(scene, plain, 1)
    gain = metered_gain([renderer.shoot(scene.views[0])])
    cycles = renderer.scene.cycles
    cycles.samples, cycles.seed = CONVERGED_SAMPLES, 1
    cycles.denoising_prefilter, cycles.denoising_quality = "ACCURATE", "HIGH"
    windows = _windows(scene.views[0], index)
    return windows, gain, _pictures(renderer, windows, gain)


def _pictures(renderer: Any, windows: list[View], gain: float) -> Array:
    return np.array([develop(renderer.shoot(view).radiance, gain) for view in windows], float)


def _psnr(scene: Scene, reference: Reference, plain: bool, samples: int) -> float:
    windows, gain, converged = reference
    pictures = _pictures(_staged(scene, plain, samples), windows, gain)
    return float(10 * np.log10(255**2 / np.mean((pictures - converged) ** 2)))
