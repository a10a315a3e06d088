"""Running the depth model in training, on the device and in its precision."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from torch import Tensor, nn

from pipeline.models.depth import DepthModel
from pipeline.runtime.device import Hardware
from pipeline.training.batches import as_images
from pipeline.training.feature_cache import FeatureCache


class Forward:
    def __init__(self, model: DepthModel, hardware: Hardware, cache_folder: Path | None) -> None:
        """With a `cache_folder` the encoder is frozen, batch-norm statistics included."""
        self.model, self.hardware = model, hardware
        self.cache = FeatureCache(model.encoder, hardware, cache_folder) if cache_folder else None
        model.train().encoder.requires_grad_(self.cache is None)

    @contextmanager
    def keeping_statistics(self) -> Iterator[None]:
        """Batch norm uses the batch's own statistics as ever, but leaves its running ones."""
        layers = [layer for layer in self.model.modules() if isinstance(layer, nn.BatchNorm2d)]
        momenta = [layer.momentum for layer in layers]
        for layer in layers:
            layer.momentum = 0.0
        yield
        for layer, momentum in zip(layers, momenta, strict=True):
            layer.momentum = momentum

    def features(self, pixels: Tensor) -> list[Tensor]:
        if self.cache:
            return self.cache(pixels)
        with self.hardware.autocast():
            return self.model.encoder(as_images(pixels))

    def __call__(self, pixels: Tensor, features: list[Tensor] | None = None) -> list[Tensor]:
        """(B, H, W, 3) uint8 to fp32 σ at each of the decoder's scales."""
        features = features or self.features(pixels)
        with self.hardware.autocast():
            return self.model.sigmas(as_images(pixels), features)
