"""Triplets a second of the paper's stage 1, loader included, against a plain fp32 trainer.

Needs FATHOM_REAL_DATA: a folder with `kitti/` and `kitti/train_files.txt`.
"""

from __future__ import annotations

import os
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, RandomSampler

from benchmarks.decoded_triplets import DecodedTriplets
from benchmarks.reference import plain_loss
from blender_gen.errors import Refusal
from pipeline.data.kitti import read_split, read_video
from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.data.samples import Source
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.pose import PoseNetwork
from pipeline.models.pretrained import load_pretrained
from pipeline.runtime.device import Hardware, find_hardware
from pipeline.training.batches import VideoBatches
from pipeline.training.depth_objective import DepthObjective, Recipe
from pipeline.training.forward import Forward
from pipeline.training.loader import loader_workers
from pipeline.training.loop import train
from pipeline.training.video_loss import VideoLoss

SIZE = (640, 192)
ARCHITECTURE = Architecture(encoder="resnet18", size=SIZE)
Run = tuple[list[float], list[float]]  # the time after each step, and the losses


def run() -> dict[str, Any]:
    if "FATHOM_REAL_DATA" not in os.environ:
        raise Refusal("FATHOM_REAL_DATA: is not set; name a folder with kitti/train_files.txt")
    root, hardware = Path(os.environ["FATHOM_REAL_DATA"], "kitti"), find_hardware()
    on_gpu = hardware.device.type == "cuda"
    steps, batch = (400, 12) if on_gpu else (12, 4)
    recipe = Recipe(
        steps=steps, batch=batch, lr=1e-4, decay="step", views=0, encoder_lr=1, compile=on_gpu
    ).model_copy(update={"video_loss": VideoLoss(pose="network")})
    entries = read_split(root / "train_files.txt")
    runs = {
        "ours": _ours(read_video(root, entries, SIZE), recipe, hardware),
        "baseline": _plain(read_video(root, entries, None), recipe, hardware),
    }
    warm = steps // 4
    rates = {k: batch * (steps - 1 - warm) / (t[-1] - t[warm]) for k, (t, _) in runs.items()}
    return {
        **{name: round(rate, 2) for name, rate in rates.items()},
        "ratio": round(rates["ours"] / rates["baseline"], 2),
        "unit": "triplets a second",
        "device": torch.cuda.get_device_name() if on_gpu else "cpu",
        "precision": str(hardware.dtype),
        "loss_by_quarter": {
            name: [round(float(part.mean()), 4) for part in np.array_split(losses, 4)]
            for name, (_, losses) in runs.items()
        },
    }


def _networks() -> tuple[DepthModel, PoseNetwork]:
    torch.manual_seed(0)
    model, pose = DepthModel(Card(architecture=ARCHITECTURE)), PoseNetwork()
    load_pretrained(model.encoder)
    load_pretrained(pose.encoder)
    return model, pose


def _ours(source: Source, recipe: Recipe, hardware: Hardware) -> Run:
    model, pose = _networks()
    times: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        pack(source, Path(scratch))
        video = VideoBatches(PackedSet(Path(scratch)), ARCHITECTURE, recipe.sampling, solved=False)
        objective = DepthObjective(Forward(model, hardware, None), recipe, video, None, pose)
        clock = [lambda *_: times.append(time.perf_counter())]
        history = train(objective, recipe, hardware, Path(scratch, "checkpoint"), clock)
    return times, [row["total"] for row in history]


def _plain(source: Source, recipe: Recipe, hardware: Hardware) -> Run:
    model, pose = _networks()
    optimiser = torch.optim.Adam(
        torch.nn.ModuleList([model, pose]).to(hardware.device).parameters()
    )
    triplets = DecodedTriplets(source, SIZE)
    order = RandomSampler(triplets, num_samples=recipe.steps * recipe.batch)
    workers = loader_workers(hardware)
    loader = DataLoader(
        triplets, recipe.batch, sampler=order, num_workers=workers, pin_memory=workers > 0
    )
    times, losses = [], []
    for step, batch in enumerate(loader):
        frames, jittered, intrinsics = (part.to(hardware.device) for part in batch)
        loss = plain_loss(model, pose, frames.unbind(1), jittered.unbind(1), intrinsics)
        optimiser.zero_grad()
        loss.backward()
        optimiser.param_groups[0]["lr"] = recipe.lr * recipe.lr_factor(step)
        optimiser.step()
        losses.append(loss.item())
        times.append(time.perf_counter())
    return times, losses
