"""Training on a CPU beside an idle GPU wastes days, so unlike a prediction it is refused."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from blender_gen.errors import Refusal
from pipeline.runtime.device import Hardware, find_hardware, requested_device

_OR_CPU = "or set FATHOM_DEVICE=cpu"


def training_hardware(processes: int = 1) -> Hardware:
    """As `find_hardware`, for that many processes on this machine."""
    hardware = find_hardware()
    kind = hardware.device.type
    if kind == "cpu" and not _cpu_was_asked_for() and (gpu := _nvidia_gpu()):
        cause = (
            f"is built for CUDA {torch.version.cuda}, which does not suit it or its driver"
            if torch.version.cuda
            else "is built without CUDA"
        )
        remedy = "install the build that pytorch.org/get-started names for it, update the driver"
        raise Refusal(f"{gpu}: torch {torch.__version__} {cause}; {remedy}, {_OR_CPU}")
    if kind != "cpu" and processes > (count := getattr(torch, kind).device_count()):
        raise Refusal(f"cluster.processes: is {processes}, with {count} GPU; lower it, {_OR_CPU}")
    return hardware


def _cpu_was_asked_for() -> bool:
    return requested_device() == "cpu" or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")


def _nvidia_gpu() -> str | None:
    """Its name, as the driver's own tool gives it."""
    if not (tool := shutil.which("nvidia-smi")):
        return None
    answer = subprocess.run([tool, "--list-gpus"], capture_output=True, text=True).stdout
    if answer.startswith("GPU "):
        return answer.partition(": ")[2].partition(" (")[0]
    return "NVIDIA GPU" if "version mismatch" in answer else None


@contextmanager
def enough_gpu_memory(stage: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise Refusal(
            f"{stage}: does not fit in the GPU's free memory; close other programs that use it, "
            f"lower its batch or network.size, raise cluster.processes, {_OR_CPU}"
        ) from None
