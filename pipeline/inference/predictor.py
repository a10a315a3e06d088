"""Depth for one picture."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch

from blender_gen.errors import Refusal
from pipeline.geometry.camera import Camera
from pipeline.geometry.resize import resize_prediction
from pipeline.inference.network_input import network_input
from pipeline.inference.prediction import Prediction
from pipeline.models.depth import DepthModel
from pipeline.models.saved import load_model
from pipeline.runtime.device import find_hardware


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
        depth = resize_prediction(coarse.depth, (image.shape[1], image.shape[0]))
        return Prediction(depth, coarse.unit, camera)

    @torch.no_grad()
    def predict_coarse(self, image: np.ndarray, camera: Camera | None) -> Prediction:
        """As `predict`, at the network's own size."""
        _check(image, camera)
        card = self.model.card
        size = card.architecture.input_size(image.shape[1], image.shape[0])
        device = next(self.model.parameters()).device
        pixels = torch.from_numpy(network_input(image, size)).to(device)
        depth = self.model(pixels[None].permute(0, 3, 1, 2))[0, 0].cpu().numpy()
        if camera is None:
            return Prediction(depth, "relative", None)
        camera = camera.resized(*size)
        factor = card.architecture.lens_factor(camera) if card.unit == "metres" else 1.0
        return Prediction(depth * np.float32(factor), card.unit, camera)


def _check(image: np.ndarray, camera: Camera | None) -> None:
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
        raise Refusal(f"image: is {image.dtype} {image.shape}; pass uint8 (height, width, 3)")
    if camera and (camera.height, camera.width) != image.shape[:2]:
        sizes = f"{camera.width}x{camera.height}, not {image.shape[1]}x{image.shape[0]}"
        raise Refusal(f"camera: is for {sizes}; pass `camera.resized(width, height)`")
