"""`fathom doctor`: whether this machine is ready for the run, and how long that will take."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import torch

from blender_gen.blender import find_blender
from blender_gen.errors import Refusal
from blender_gen.folder import read_manifest
from blender_gen.pools import cores
from pipeline.doctor.estimate import (
    duration,
    render_sample_set,
    render_seconds,
    small_model_seconds,
    training_seconds,
)
from pipeline.models.dinov2 import DinoV2
from pipeline.models.pretrained import load_pretrained
from pipeline.models.resnet import ResNet18
from pipeline.runtime.gpu import training_hardware
from pipeline.runtime.settings import parse, read_params
from pipeline.stages import check
from pipeline.stages.check import AllSettings
from pipeline.stages.launch import PARAMS
from pipeline.stages.readiness import require_disk, require_gpu_memory
from pipeline.stages.render import RenderSet

_PRECISIONS = {torch.float32: "fp32", torch.bfloat16: "bf16", torch.float16: "fp16 with a scaler"}


def examine() -> bool:
    """Prints one line for each check, and says whether all passed."""
    if not PARAMS.exists():
        checks = {"Device": _device, "Weights": _weights, "Blender": _blender}
        passed = [_report(title, finding) for title, finding in checks.items()]
        print("Run it in a project to check the settings and the disk, and to estimate the time.")
        return all(passed)
    settings = parse(AllSettings, read_params(PARAMS))
    passed = [
        _report("Settings", partial(_settings, settings)),
        _report("Device", partial(_device, settings)),
        _report("Weights", partial(_weights, settings)),
        _report("Blender", _blender if settings.render else lambda: "not needed"),
        _report("Disk", partial(_disk, settings)),
    ]
    return all(passed) and _report("Time", partial(_time, settings))


def _report(title: str, finding: Callable[[], str]) -> bool:
    try:
        print(f"ok    {title:<9}{finding()}", flush=True)
    except (Refusal, OSError) as error:
        print(f"FAIL  {title:<9}{error}", flush=True)
        return False
    return True


def _settings(settings: AllSettings) -> str:
    check.run(settings)
    return f"{PARAMS} is valid, and its data is there"


def _device(settings: AllSettings | None = None) -> str:
    hardware = training_hardware(settings.cluster.processes if settings else 1)
    name = "Apple GPU" if hardware.device.type == "mps" else f"CPU with {cores()} cores"
    if hardware.device.type == "cuda":
        free = torch.cuda.mem_get_info()[0] / 1e9
        name = f"{torch.cuda.get_device_name()} with {free:.0f} GB free"
    if settings:
        require_gpu_memory(settings, hardware)
    return f"{name}, in {_PRECISIONS[hardware.dtype]} (torch {torch.__version__})"


def _weights(settings: AllSettings | None = None) -> str:
    encoders: dict[str, type[DinoV2 | ResNet18]] = {"dinov2": DinoV2, "resnet18": ResNet18}
    needed = set(encoders)
    if settings:
        poses = {stage.video_loss.pose for stage in (settings.stage1, settings.stage2)}
        needed &= {settings.network.encoder, "resnet18" if "network" in poses else ""}
    return "; ".join(load_pretrained(encoders[name]()) for name in sorted(needed))


def _blender() -> str:
    program = find_blender() or "the bpy wheel"
    with render_sample_set(RenderSet(count=1, size=(32, 32))) as (folder, _):
        return f"{read_manifest(folder)['blender'][0]} renders, from {program}"


def _disk(settings: AllSettings) -> str:
    disks = (
        f"{free / 1e9:.0f} GB free in {folder}, {need / 1e9:.1f} GB needed"
        for folder, need, free in require_disk(settings)
    )
    return "; ".join(disks) + (", and more for outside data" if settings.data else "")


def _time(settings: AllSettings) -> str:
    parts = render_seconds(settings) | training_seconds(settings) | small_model_seconds(settings)
    lines = [f"about {duration(sum(parts.values()))}, without ingestion, export and scoring"]
    lines += [f"{'':15}{name:<20}{duration(seconds)}" for name, seconds in parts.items()]
    return "\n".join(lines)
