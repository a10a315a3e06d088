"""Making batches ahead of the steps, in processes that may be forked or spawned."""

from __future__ import annotations

import copy
import os
from typing import Any

import cv2
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

from blender_gen.pools import cores
from pipeline.runtime.device import Hardware

MOST_WORKERS = 14


def loader_workers(hardware: Hardware) -> int:
    """None on a CPU, which needs its cores to train."""
    share = cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    return 0 if hardware.device.type == "cpu" else min(MOST_WORKERS, max(0, share - 1))


def loader(batches: Dataset, steps: range, workers: int) -> DataLoader:
    pinned = workers > 0 and torch.cuda.is_initialized()
    cv2.setNumThreads(0)  # its thread pool does not survive a fork, and small images gain nothing
    source = _without_networks(batches) if workers else batches
    return DataLoader(source, None, sampler=steps, num_workers=workers, pin_memory=pinned)


def _without_networks(value: Any) -> Any:
    """A spawned worker gets a copy of its data set, and tensors on a GPU cannot go with it."""
    if isinstance(value, nn.Module):
        return None
    if not type(value).__module__.startswith("pipeline.") or not hasattr(value, "__dict__"):
        return value
    stripped = copy.copy(value)
    vars(stripped).update({name: _without_networks(part) for name, part in vars(value).items()})
    return stripped
