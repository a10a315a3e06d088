"""A few real steps of a training stage on a made-up scene, to learn what they need."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.data.samples import Frame, Source
from pipeline.geometry.camera import Camera
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.pose import PoseNetwork
from pipeline.runtime.device import Hardware
from pipeline.runtime.progress import no_progress
from pipeline.runtime.settings import NO_SOURCE
from pipeline.training.batches import LabelBatches, VideoBatches
from pipeline.training.depth_objective import DepthObjective
from pipeline.training.forward import Forward
from pipeline.training.loop import Objective, train
from pipeline.training.recipe import Training
from pipeline.training.scale_objective import ScaleObjective
from pipeline.training.scaling import Scaling
from pipeline.training.schedule import Schedule

STEPS = 4  # the first also fills caches, and is not timed
SMALLEST_SCENE = 128  # pixels a side, in which there are corners enough to solve the motion


@dataclass(frozen=True)
class Pace:
    step: float  # seconds, with a frozen encoder's features at hand
    encoding: float  # seconds to cache one picture's features; 0 if none are cached


def rehearse(
    settings: Training | Scaling, network: Architecture, hardware: Hardware, batch: int
) -> Pace:
    settings = settings.model_copy(update={"batch": batch, "views": 1})
    model = DepthModel(Card(architecture=network))
    frozen = isinstance(settings, Scaling) or not settings.encoder_lr
    with made_up_scene(network.size) as scene:
        forward = Forward(model, hardware, scene.folder / "features" if frozen else None)
        step = step_seconds(_objective(settings, forward, scene), settings, hardware)
        cached = frozen and hardware.device.type == "cpu"
        return Pace(step, _encoding(forward) if cached else 0.0)


@contextmanager
def made_up_scene(size: tuple[int, int]) -> Iterator[PackedSet]:
    """One triplet, and one labelled frame to train on."""
    with tempfile.TemporaryDirectory(prefix="fathom-") as scratch, no_progress():
        pack(_walk(*(max(side, SMALLEST_SCENE) for side in size)), Path(scratch))
        yield PackedSet(Path(scratch))


def step_seconds(objective: Objective, schedule: Schedule, hardware: Hardware) -> float:
    times: list[float] = []
    brief = schedule.model_copy(update={"steps": STEPS, "compile": False, "lr": 1e-9})
    train(objective, brief, hardware, None, [lambda *_: times.append(time.perf_counter())])
    return float(np.median(np.diff(times)))


def _objective(settings: Training | Scaling, forward: Forward, scene: PackedSet) -> Objective:
    network = forward.model.card.architecture
    labels = LabelBatches([scene], network, settings.sampling)
    if isinstance(settings, Scaling):
        return ScaleObjective(forward, forward.model.add_scale_head("scalenet"), labels)
    video = pose = None
    if settings.video != NO_SOURCE:
        pose = PoseNetwork() if settings.video_loss.pose == "network" else None
        video = VideoBatches(scene, network, settings.video_sampling, solved=not pose)
    synthetic = None if settings.synthetic == NO_SOURCE else labels
    return DepthObjective(forward, settings, video, synthetic, pose)


def _encoding(forward: Forward) -> float:
    width, height = forward.model.card.architecture.size
    pictures, start = torch.randint(256, (2, height, width, 3)).byte(), time.perf_counter()
    forward.features(pictures)
    return (time.perf_counter() - start) / len(pictures)


def _walk(width: int, height: int) -> Source:
    """A camera stepping sideways past three bands of texture, each at its own depth."""
    noise = np.random.default_rng(0).integers(0, 256, (height // 4, width // 4, 3), np.uint8)
    texture = cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
    camera = Camera.from_focal_px(width, width, height)
    shifts = np.array([1, 3, 6])[np.arange(height) * 3 // height] * (width // SMALLEST_SCENE)
    depth = np.repeat(shifts.max() / shifts[:, None], width, axis=1).astype(np.float32)

    def frame(index: int) -> Frame:
        rows = [np.roll(row, -index * n, axis=0) for row, n in zip(texture, shifts, strict=True)]
        return Frame(str(index), np.stack(rows), camera, depth)

    return Source([partial(frame, n) for n in range(3)], "CC0", [(0, 1, 2)], held_out=[0, 2])
