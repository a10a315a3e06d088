"""The DINOv2-small encoder. A test holds it to the `transformers` one, which is slow to import."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, HEADS, LAYERS, PATCH, TRAINED_GRID = 384, 6, 12, 14, 37
STRIDE = 16  # the image is shrunk by 14/16, so that the decoder can double its way back
TAPPED_LAYERS = (2, 8, 9, 10, 11)  # one for outlines; the last four transfer best to photographs

_PUBLISHED_NAMES = {
    "embeddings.patch_embeddings.projection": "patches",
    "embeddings.cls_token": "class_token",
    "embeddings.position_embeddings": "positions",
    "encoder.layer": "blocks",
    "attention.attention.": "",
    "attention.output.dense": "merge",
    "layer_scale1.lambda1": "gain1",
    "layer_scale2.lambda1": "gain2",
    "mlp.": "",
    "layernorm": "norm",
}


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        self.query, self.key, self.value, self.merge = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.fc1, self.fc2 = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.gain1, self.gain2 = nn.Parameter(torch.ones(WIDTH)), nn.Parameter(torch.ones(WIDTH))

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm1(tokens)
        query, key, value = (
            project(normed).unflatten(2, (HEADS, -1)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.gain1 * self.merge(attended.transpose(1, 2).flatten(2))
        return tokens + self.gain2 * self.fc2(functional.gelu(self.fc1(self.norm2(tokens))))


class DinoV2(nn.Module):
    channels = (WIDTH,) * len(TAPPED_LAYERS)
    mean, std = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, WIDTH, PATCH, PATCH)
        self.class_token = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.positions = nn.Parameter(torch.zeros(1, 1 + TRAINED_GRID**2, WIDTH))
        self.blocks = nn.ModuleList(_Block() for _ in range(LAYERS))
        self.norm = nn.LayerNorm(WIDTH, 1e-6)

    def forward(self, image: Tensor) -> list[Tensor]:
        """(B, 3, H, W) in 0..1 to the tapped layers' features, each (B, 384, H/16, W/16)."""
        rows, columns = image.shape[2] // STRIDE, image.shape[3] // STRIDE
        image = functional.interpolate(image, (rows * PATCH, columns * PATCH), mode="bilinear")
        colours = zip(image.unbind(1), self.mean, self.std, strict=True)
        image = torch.stack([(colour - mean) / std for colour, mean, std in colours], dim=1)
        patches = self.patches(image) + self._positions(rows, columns)
        first = (self.class_token + self.positions[:, :1]).expand(len(image), 1, WIDTH)
        tokens = torch.cat([first, patches.flatten(2).mT], dim=1)
        features = []
        for number, block in enumerate(self.blocks):
            tokens = block(tokens)
            if number in TAPPED_LAYERS:
                features.append(self.norm(tokens[:, 1:]).mT.unflatten(2, (rows, columns)))
        return features

    def _positions(self, rows: int, columns: int) -> Tensor:
        grid = self.positions[:, 1:].unflatten(1, (TRAINED_GRID, TRAINED_GRID)).permute(0, 3, 1, 2)
        return functional.interpolate(grid, (rows, columns), mode="bicubic")

    def adapt(self, published: dict[str, Tensor]) -> dict[str, Tensor]:
        """The published weights under this module's names."""
        return {_own_name(name): value for name, value in published.items() if "mask" not in name}


def _own_name(name: str) -> str:
    for theirs, ours in _PUBLISHED_NAMES.items():
        name = name.replace(theirs, ours)
    return name
