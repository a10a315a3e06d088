"""Triplets a second on one core: from a packed set, and from full-size JPEGs."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import cv2
import torch
from torch.utils.data import default_collate

from benchmarks.decoded_triplets import DecodedTriplets
from benchmarks.street_files import CAMERA
from pipeline.data.images import read_image
from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.data.samples import Frame, Source
from pipeline.geometry.resize import resize_image
from pipeline.models.card import Architecture
from pipeline.training.batches import Sampling, VideoBatches

FRAMES = 129
SAMPLING = Sampling(batch=12, seed=0, views=0)


def loader_rates(
    images: list[Path], size: tuple[int, int], folder: Path, steps: int
) -> tuple[float, float]:
    """Ours and the baseline. Both flip, jitter and collate, and both read from the page cache."""
    paths = list(islice(cycle(images), FRAMES))
    triplets = [(first, first + 1, first + 2) for first in range(0, FRAMES, 3)]
    pack(Source([partial(_shrunk, path, size) for path in paths], "CC0", triplets), folder)
    packed = VideoBatches(PackedSet(folder), Architecture(size=size), SAMPLING, solved=False)
    decoded = DecodedTriplets(Source([partial(_full, p) for p in paths], "CC0", triplets), size)

    def ours(step: int) -> object:
        batch = packed(step)
        return [batch.jittered(frame) for frame in range(3)]

    def plain(step: int) -> object:
        drawn = SAMPLING.draw(step, range(len(decoded)))
        return default_collate([decoded[triplet] for triplet, _ in drawn])

    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    return _rate(ours, steps), _rate(plain, steps)


def _full(path: Path) -> Frame:
    return Frame(path.stem, read_image(path), CAMERA)


def _shrunk(path: Path, size: tuple[int, int]) -> Frame:
    return Frame(path.stem, resize_image(read_image(path), size), CAMERA.resized(*size))


def _rate(load: Callable[[int], object], steps: int) -> float:
    load(steps)  # to warm up
    start = time.perf_counter()
    for step in range(steps):
        load(step)
    return steps * SAMPLING.batch / (time.perf_counter() - start)
