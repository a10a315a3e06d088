"""The last layer of a decoder."""

from __future__ import annotations

import torch
from torch import Tensor, nn


class Head(nn.Conv2d):
    """A convolution in fp32: bf16 logits would put steps of a percent into the depth."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())
