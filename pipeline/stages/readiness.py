"""Whether this machine can finish the run, asked before hours of rendering go into it."""

from __future__ import annotations

import math
import shutil
from pathlib import Path

from blender_gen.errors import Refusal
from blender_gen.folder import missing_samples, read_manifest
from blender_gen.recipe import default_folder, pixel_settings
from blender_gen.summary import MANIFEST
from blender_gen.work import work_folder
from pipeline.runtime.device import Hardware
from pipeline.runtime.files import bytes_in
from pipeline.runtime.gpu import enough_gpu_memory, training_hardware
from pipeline.stages.check import AllSettings
from pipeline.stages.rehearsal import rehearse
from pipeline.stages.render import RenderSet
from pipeline.training.recipe import Training
from pipeline.training.scaling import Scaling
from pipeline.training.storage import feature_cap

RENDERED_BYTES, PACKED_BYTES = 6, 7  # a pixel
TRAINING_BYTES = 10**9  # for the checkpoints, and as much again for the models


def require_ready(settings: AllSettings) -> None:
    feature_cap()
    require_disk(settings)
    require_gpu_memory(settings, training_hardware(settings.cluster.processes))


def trained_stages(settings: AllSettings) -> dict[str, Training | Scaling]:
    stages: dict[str, Training | Scaling] = {"stage1": settings.stage1, "stage2": settings.stage2}
    if settings.stage3.head == "scalenet":
        stages["stage3"] = settings.stage3
    return {name: stage for name, stage in stages.items() if stage.steps}


def require_gpu_memory(settings: AllSettings, hardware: Hardware) -> None:
    if hardware.device.type == "cuda":
        for name, stage in trained_stages(settings).items():
            with enough_gpu_memory(name):
                rehearse(stage, settings.network, hardware, stage.batch // settings.cluster.size)


def frames_to_render(name: str, wanted: RenderSet) -> int:
    pixels, output = pixel_settings(wanted.options()), Path("renders", name)
    if (output / MANIFEST).exists():  # perhaps pulled, with nothing in the work folder
        manifest = read_manifest(output)
        if (manifest["settings"], manifest.get("count")) == (pixels, wanted.count):
            return 0
    return wanted.frames * len(missing_samples(default_folder(pixels), wanted.count, wanted.frames))


def require_disk(settings: AllSettings) -> list[tuple[Path, int, int]]:
    """For each disk: a folder on it, the bytes still needed, and those free."""
    work, project = work_folder(), Path.cwd()
    work.mkdir(parents=True, exist_ok=True)
    one_disk = work.stat().st_dev == project.stat().st_dev
    rendered = packed = 0
    for name, wanted in settings.render.items():
        area = math.prod(wanted.size)
        rendered += frames_to_render(name, wanted) * area * RENDERED_BYTES
        whole = wanted.count * wanted.frames * area * PACKED_BYTES
        packed += max(0, whole - bytes_in(Path("data", name)))
    needs = {work: rendered + TRAINING_BYTES, project: rendered + packed + TRAINING_BYTES}
    if one_disk:  # the renders are linked, not copied
        needs = {project: needs[project] + TRAINING_BYTES}
    disks = [(folder, need, shutil.disk_usage(folder).free) for folder, need in needs.items()]
    for folder, need, free in disks:
        if need > free:
            raise Refusal(
                f"{folder}: the run needs {need / 1e9:.1f} GB more and {free / 1e9:.1f} GB is "
                "free; make room, perhaps with `fathom clean`, or render fewer or smaller scenes"
            )
    return disks
