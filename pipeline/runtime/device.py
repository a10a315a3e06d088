"""Where the networks run, and in what precision."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch.utils._pytree import tree_map

from blender_gen.errors import Refusal

Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype  # of the networks; geometry and losses are always fp32

    def place(self, network: torch.nn.Module) -> None:
        """Channels last is the layout that fast convolutions use."""
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def move(self, batch: Batch) -> Batch:
        """`batch` is tensors, in tuples and dicts."""
        pinned = self.device.type == "cuda"
        return tree_map(lambda tensor: tensor.to(self.device, non_blocking=pinned), batch)

    def autocast(self) -> torch.autocast:
        reduced = self.dtype != torch.float32
        return torch.autocast(
            self.device.type,
            self.dtype if reduced else None,
            enabled=reduced,
            cache_enabled=self.device.type == "cpu",  # a CUDA graph cannot record cached casts
        )


def requested_device() -> str:
    """FATHOM_DEVICE, or nothing."""
    name = os.environ.get("FATHOM_DEVICE", "").strip().lower()
    if name not in ("", "cpu", "cuda", "mps"):
        raise Refusal(f"FATHOM_DEVICE: '{name}' is not a device; use cpu, cuda or mps")
    return name


def find_hardware() -> Hardware:
    """The device in FATHOM_DEVICE, else a GPU that works, else the CPU."""
    name = requested_device() or next(name for name in ("cuda", "mps", "cpu") if _works(name))
    if not _works(name):
        raise Refusal(f"FATHOM_DEVICE: torch finds no {name} GPU that it can use; set it to cpu")
    return Hardware(torch.device(name), _precision(name))


def _works(device: str) -> bool:
    """torch also lists GPUs that its build has no code for, so it has to run something."""
    try:
        return getattr(torch, device).is_available() and bool(torch.ones(1, device=device) + 1)
    except RuntimeError:
        return False


def _precision(device: str) -> torch.dtype:
    # Emulated bf16 is many times slower than fp32, so ask for the instructions themselves.
    if device == "cuda":
        if torch.cuda.is_bf16_supported(including_emulation=False):
            return torch.bfloat16
        has_tensor_cores = torch.cuda.get_device_capability() >= (7, 0)
        return torch.float16 if has_tensor_cores else torch.float32
    flags = torch.cpu.get_capabilities() if device == "cpu" else {}
    return torch.bfloat16 if flags.get("avx512_bf16") or flags.get("amx_bf16") else torch.float32
