"""A frozen encoder's features, kept on disk under the digest of the pixels they came from."""

from __future__ import annotations

import copy
import hashlib
import inspect
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from pipeline.runtime.device import Hardware
from pipeline.training.batches import as_images
from pipeline.training.storage import CappedFolder


class FeatureCache:
    """Shared by every stage and experiment."""

    def __init__(self, encoder: nn.Module, hardware: Hardware, root: Path) -> None:
        self.hardware = hardware
        self.encoder = copy.deepcopy(encoder).eval().requires_grad_(False).to(hardware.device)
        for layer in self.encoder.modules():
            if isinstance(layer, nn.Linear):  # or autocast would convert them for each picture
                layer.to(hardware.dtype)
        source = inspect.getsource(inspect.getmodule(encoder) or nn)
        identity = f"{source}{torch.__version__}{hardware.dtype}"
        weights = save({k: v.cpu().contiguous() for k, v in self.encoder.state_dict().items()})
        self.name = hashlib.sha256(identity.encode() + weights).hexdigest()[:16]
        self.store = CappedFolder(root)

    @torch.no_grad()
    def __call__(self, pixels: Tensor) -> list[Tensor]:
        """(B, H, W, 3) uint8 to the encoder's list of (B, C, h, w)."""
        if pixels.device.type != "cpu":  # a GPU computes them faster than a disk reads them
            return self._encode(pixels)
        # One picture at a time, so that its features do not depend on its batch.
        levels = zip(*map(self._features, pixels), strict=True)
        return [torch.stack(level).permute(0, 3, 1, 2) for level in levels]

    def _encode(self, pixels: Tensor) -> list[Tensor]:
        with self.hardware.autocast():
            return [level.to(self.hardware.dtype) for level in self.encoder(as_images(pixels))]

    def _features(self, pixels: Tensor) -> list[Tensor]:
        """(h, w, C) for each level."""
        digest = hashlib.sha256(pixels.contiguous().numpy().data).hexdigest()[:32]
        name = f"{self.name}/{digest}-{len(pixels)}"
        with suppress(SafetensorError):  # it is missing, or a power cut left it short
            stored = load(self.store.read(name))
            return [stored[level] for level in sorted(stored)]
        levels = [level[0].permute(1, 2, 0).contiguous() for level in self._encode(pixels[None])]
        self.store.write(name, save({str(number): level for number, level in enumerate(levels)}))
        return levels
