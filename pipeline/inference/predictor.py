"""Depth for one picture."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from blender_gen.errors import Refusal
from pipeline.geometry.camera import Camera
from pipeline.inference.network_input import network_input
from pipeline.inference.prediction import Prediction
from pipeline.inference.upsample import upsample
from pipeline.models.depth import DepthModel
from pipeline.models.saved import load_model
from pipeline.runtime.device import find_hardware

Item = TypeVar("Item")
Result = TypeVar("Result")
_SKY_SHARES = (0.15, 0.5)  # of the far limit, which a sigmoid only approaches
_SKY_OVER_MEDIAN = 10
_KEPT_BITS = np.uint32(0xFFFFFF00)  # exact to 0.003%, and a quarter of the size as an EXR
_MOST_WORKERS = 4  # each may hold a gigabyte for a large photograph


class Predictor:
    """Runs in fp32 whatever the hardware, so that machines agree on the result."""

    def __init__(self, model: DepthModel) -> None:
        self.model = model

    @classmethod
    def open(cls, folder: Path) -> Predictor:
        model = load_model(folder)
        find_hardware().place(model)
        return cls(model)

    def predict(self, image: np.ndarray, camera: Camera | None = None) -> Prediction:
        """Depth at the size of the (H, W, 3) uint8 RGB image. Metres need its camera."""
        image = np.asarray(image)
        coarse = self.predict_coarse(image, camera)
        depth = upsample(coarse.depth, image)
        depth.view(np.uint32)[...] &= _KEPT_BITS
        return replace(coarse, depth=depth, camera=camera)

    @torch.no_grad()
    def predict_coarse(self, image: np.ndarray, camera: Camera | None) -> Prediction:
        """As `predict`, at the network's own size."""
        _check(image, camera)
        architecture, unit = self.model.card.architecture, self.model.card.unit
        size = architecture.input_size(image.shape[1], image.shape[0])
        device = next(self.model.parameters()).device
        pixels = torch.from_numpy(network_input(image, size)).to(device)
        relative, scale = self.model.relative_and_scale(pixels[None].permute(0, 3, 1, 2))
        camera = camera.resized(*size) if camera else None
        lens = architecture.lens_factor(camera) if camera and unit == "metres" else 1.0
        factor = scale.item() * lens
        depth = relative[0, 0].cpu().numpy() * np.float32(factor)
        sky = _sky_from(depth, architecture.depth_range[1] * factor)
        return Prediction(depth, unit if camera else "relative", camera, sky)


def _sky_from(depth: np.ndarray, far_limit: float) -> float:
    """Well beyond the scene, and towards the limit."""
    least, most = (share * far_limit for share in _SKY_SHARES)
    return min(max(_SKY_OVER_MEDIAN * float(np.median(depth[::4, ::4])), least), most)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results in order, a few items at a time. Each core takes a whole picture, so none waits."""
    threads = torch.get_num_threads()
    workers = min(threads, _MOST_WORKERS)
    pending: deque[Future[Result]] = deque()
    try:
        with ThreadPoolExecutor(workers, "", torch.set_num_threads, (threads // workers,)) as pool:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)
    finally:
        torch.set_num_threads(threads)


def _check(image: np.ndarray, camera: Camera | None) -> None:
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
        raise Refusal(f"image: is {image.dtype} {image.shape}; pass uint8 (height, width, 3)")
    if not isinstance(camera, Camera | None):
        raise Refusal(f"camera: is {camera!r}; pass a `pipeline.geometry.camera.Camera`")
    if camera and (camera.height, camera.width) != image.shape[:2]:
        sizes = f"{camera.width}x{camera.height}, not {image.shape[1]}x{image.shape[0]}"
        raise Refusal(f"camera: is for {sizes}; pass `camera.resized(width, height)`")
