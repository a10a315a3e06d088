"""The depth model: an encoder, a decoder and perhaps a head for metres."""

from __future__ import annotations

from torch import Tensor, nn

from pipeline.models.card import Card, HeadName
from pipeline.models.dinov2 import DinoV2
from pipeline.models.guided_decoder import GuidedDecoder
from pipeline.models.pyramid_decoder import PyramidDecoder
from pipeline.models.resnet import ResNet18
from pipeline.models.scale import MeanRatio, ScaleNet
from pipeline.models.searched import SearchedDecoder, SearchedEncoder

_HEADS: dict[str, type[ScaleNet | MeanRatio]] = {"scalenet": ScaleNet, "mean_ratio": MeanRatio}


def _networks(card: Card) -> tuple[ResNet18 | DinoV2 | SearchedEncoder, nn.Module]:
    if card.layout:
        return SearchedEncoder(card.layout), SearchedDecoder(card.layout)
    if card.architecture.encoder == "resnet18":
        return ResNet18(), PyramidDecoder(ResNet18.channels)
    return DinoV2(), GuidedDecoder(DinoV2.channels)


class DepthModel(nn.Module):
    def __init__(self, card: Card) -> None:
        super().__init__()
        self.card = card
        self.encoder, self.decoder = _networks(card)
        self.scale: ScaleNet | MeanRatio | None = None
        if card.scale_head != "none":
            self.add_scale_head(card.scale_head)

    def add_scale_head(self, name: HeadName) -> ScaleNet | MeanRatio:
        self.card = self.card.model_copy(update={"scale_head": name, "unit": "metres"})
        self.scale = _HEADS[name](self.encoder.channels[-1])
        return self.scale

    def sigmas(self, image: Tensor, features: list[Tensor]) -> list[Tensor]:
        """fp32 (B, 1, h, w) maps in 0..1, from far to near; the finest scale comes first."""
        return [logits.sigmoid() for logits in self.decoder(image, features)]

    def inverse_depth(self, sigma: Tensor) -> Tensor:
        near, far = self.card.architecture.depth_range
        return 1 / far + (1 / near - 1 / far) * sigma

    def relative_and_scale(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """(B, 1, H, W) depth within the card's range, and its (B,) factor: ones without a head."""
        features = self.encoder(image)
        depth = 1 / self.inverse_depth(self.sigmas(image, features)[0])
        return depth, self.scale(features[-1]) if self.scale else depth.new_ones(len(depth))

    def forward(self, image: Tensor) -> Tensor:
        """(B, 3, H, W) in 0..1 to (B, 1, H, W) depth in the card's unit, for the canonical lens."""
        depth, scale = self.relative_and_scale(image)
        return depth * scale[:, None, None, None]
