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
from torch.utils.flop_counter import FlopCounterMode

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
from pipeline.models.resnet import ResNet18
from pipeline.runtime.device import Hardware, find_hardware
from pipeline.training.batches import VideoBatches
from pipeline.training.depth_objective import DepthObjective
from pipeline.training.forward import Forward
from pipeline.training.loader import loader_workers
from pipeline.training.loop import train
from pipeline.training.recipe import Recipe, VideoLoss

SIZE = (640, 192)
ARCHITECTURE = Architecture(encoder="resnet18", size=SIZE)
Run = tuple[list[float], list[float]]  # the time after each step, and the losses


def run() -> dict[str, Any]:
    if "FATHOM_REAL_DATA" not in os.environ:
        raise Refusal("FATHOM_REAL_DATA: is not set; name a folder with kitti/train_files.txt")
    root, hardware = Path(os.environ["FATHOM_REAL_DATA"], "kitti"), find_hardware()
    on_gpu = hardware.device.type == "cuda"
    steps, batch = (400, 12) if on_gpu else (12, 4)
    recipe = papers_recipe(steps, batch, compiled=on_gpu)
    entries = read_split(root / "train_files.txt")
    baseline = _plain(read_video(root, entries, None), recipe, hardware)  # before malloc is tuned
    runs = {"ours": _ours(read_video(root, entries, SIZE), recipe, hardware), "baseline": baseline}
    warm = steps // 4
    rates = {k: batch * (steps - 1 - warm) / (t[-1] - t[warm]) for k, (t, _) in runs.items()}
    peak, work = peak_flops(hardware), _flops_per_triplet()
    return {
        **{name: round(rate, 2) for name, rate in rates.items()},
        "ratio": round(rates["ours"] / rates["baseline"], 2),
        "unit": "triplets a second",
        "device": torch.cuda.get_device_name() if on_gpu else "cpu",
        "precision": str(hardware.dtype),
        "gflop_per_triplet": round(work / 1e9, 1),
        "peak_gflop_per_second": round(peak / 1e9),
        "share_of_peak": round(rates["ours"] * work / peak, 2),
        "loss_by_quarter": {
            name: [round(float(part.mean()), 4) for part in np.array_split(losses, 4)]
            for name, (_, losses) in runs.items()
        },
    }


def papers_recipe(steps: int, batch: int, compiled: bool) -> Recipe:
    return Recipe(
        steps=steps, batch=batch, lr=1e-4, decay="step", views=0, encoder_lr=1, compile=compiled
    ).model_copy(update={"video_loss": VideoLoss(pose="network")})


def peak_flops(hardware: Hardware) -> float:
    """A second: the best of several runs of a large convolution, in the networks' precision."""
    batch = 256 if hardware.device.type == "cuda" else 4
    images, filters = (
        torch.rand(shape).to(hardware.device, hardware.dtype, memory_format=torch.channels_last)
        for shape in ((batch, 256, 66, 66), (256, 256, 3, 3))
    )
    seconds = []
    for _ in range(20):
        start = time.perf_counter()
        torch.conv2d(images, filters)[0, 0, 0, 0].item()  # reading it waits for a GPU
        seconds.append(time.perf_counter() - start)
    return 2 * filters.numel() * batch * 64 * 64 / min(seconds)


def _flops_per_triplet() -> int:
    """Of the plain networks, forward and backward. The tuned decoder saves a twentieth."""
    model, pose = _networks()
    model.decoder.eval()
    image = torch.zeros(1, 3, *SIZE[::-1])
    with FlopCounterMode(display=False) as counter:
        motions = pose(image, image), pose(image, image)
        outputs = [*model.sigmas(image, model.encoder(image)), *motions]
        torch.stack([output.sum() for output in outputs]).sum().backward()
    return counter.get_total_flops()


def _networks() -> tuple[DepthModel, PoseNetwork]:
    torch.manual_seed(0)
    model, pose = DepthModel(Card(architecture=ARCHITECTURE)), PoseNetwork()
    assert isinstance(model.encoder, ResNet18)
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
        history = train(objective, recipe, hardware, None, clock)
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
