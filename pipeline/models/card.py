"""What travels with a model's weights."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, PositiveFloat, model_validator

from pipeline.geometry.camera import Camera
from pipeline.models.layout import Layout
from pipeline.runtime.files import digest_files
from pipeline.runtime.settings import Settings, Size

FORMAT = 1
CARD = "card.json"
SIDE_MULTIPLE = 32
EncoderName = Literal["dinov2", "resnet18", "searched"]
HeadName = Literal["scalenet", "mean_ratio", "none"]


def _check_sides(size: tuple[int, int]) -> tuple[int, int]:
    if any(side % SIDE_MULTIPLE or not 64 <= side <= 2048 for side in size):
        raise ValueError(f"each side must be a multiple of {SIDE_MULTIPLE} from 64 to 2048")
    return size


def _check_range(limits: tuple[float, float]) -> tuple[float, float]:
    if limits[0] >= limits[1]:
        raise ValueError("the nearer limit comes first")
    return limits


TrainingSize = Annotated[Size, AfterValidator(_check_sides)]


class Architecture(Settings):
    encoder: EncoderName = "dinov2"
    """dinov2 (DINOv2-small) or resnet18 (the paper's)."""
    size: TrainingSize = (224, 224)
    """The training size. Predictions keep its area and the picture's own shape."""
    depth_range: Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_check_range)] = (
        0.1,
        100.0,
    )
    """The decoder's nearest and farthest relative depth."""
    canonical_camera: bool = True
    """Learn metres for one standard lens, and convert to each picture's own."""

    def input_size(self, width: int, height: int) -> tuple[int, int]:
        zoom = math.sqrt(math.prod(self.size) / (width * height))
        columns, rows = (max(2, round(side * zoom / SIDE_MULTIPLE)) for side in (width, height))
        return columns * SIDE_MULTIPLE, rows * SIDE_MULTIPLE

    @property
    def canonical_focal(self) -> float | None:
        """In pixels of the network's input; about a 30 mm lens."""
        return math.sqrt(math.prod(self.size)) if self.canonical_camera else None

    def lens_factor(self, input_camera: Camera) -> float:
        """Metres for each unit of canonical depth."""
        return input_camera.focal / (self.canonical_focal or input_camera.focal)


class Card(Settings):
    format: int = FORMAT
    architecture: Architecture
    layout: Layout | None = None
    """Of a searched network."""
    scale_head: HeadName = "none"
    unit: Literal["relative", "metres"] = "relative"
    licences: tuple[str, ...] = ()
    """Of all its ancestors: pretrained weights and data."""
    published_encoder: bool = False
    """The folder leaves out the encoder, whose weights are the model hub's."""
    trained_on: str | None = None

    @model_validator(mode="after")
    def _check_layout(self) -> Card:
        if (self.architecture.encoder == "searched") != (self.layout is not None):
            raise ValueError("a searched network has a layout, and no other has")
        return self

    def descended_from(self, *licences: str) -> Card:
        return self.model_copy(update={"licences": tuple(sorted({*self.licences, *licences}))})


def digest_model(folder: Path) -> str:
    return digest_files([folder / CARD, *sorted(folder.glob("*.safetensors"))])
