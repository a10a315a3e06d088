"""`fathom export`: a model as one ONNX file, from a picture's pixels to depth."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from blender_gen.errors import Refusal
from pipeline.data.images import is_photograph, read_image
from pipeline.geometry.camera import Camera
from pipeline.inference.exported import CARD_KEY, graph_inputs
from pipeline.inference.int8 import quantise, quantise_weights
from pipeline.inference.network_input import resampling_matrix
from pipeline.inference.onnx_graph import trace
from pipeline.inference.phone_operators import TRANSLATIONS, name_absent_inputs
from pipeline.models.depth import DepthModel
from pipeline.models.saved import load_model
from pipeline.runtime.files import atomic

CALIBRATION_PICTURES = 64
SIDES = range(16, 8193)
_DESCRIPTION = (
    "image: (1, height, width, 3) uint8, upright sRGB. focal_px: (1,) its focal length in pixels. "
    "depth: (1, h, w) planar z over the whole picture, in the unit that the card names."
)


class _Whole(nn.Module):
    """What `Predictor.predict_coarse` does, for pictures of one size."""

    def __init__(self, model: DepthModel, width: int, height: int) -> None:
        super().__init__()
        self.model, architecture = model, model.card.architecture
        columns, rows = architecture.input_size(width, height)
        self.across, self.down = _resampler(width, columns), _resampler(height, rows)
        follows_lens = model.card.unit == "metres" and architecture.canonical_camera
        unit_lens = Camera.from_focal_px(1, width, height).resized(columns, rows)
        # The factor is linear in the focal length, which stays an input even where it has no say.
        self.slope, self.offset = (
            (architecture.lens_factor(unit_lens), 0.0) if follows_lens else (0.0, 1.0)
        )

    def forward(self, image: Tensor, focal_px: Tensor) -> Tensor:
        pixels = self.across(image.float().permute(0, 3, 1, 2) / 255)
        depth = self.model(self.down(pixels.mT).mT)
        return depth.squeeze(1) * (self.slope * focal_px + self.offset)


def _resampler(old: int, new: int) -> nn.Module:
    """Along the last axis."""
    if old == new:
        return nn.Identity()
    layer = nn.Linear(old, new, bias=False)
    layer.weight.data = torch.from_numpy(resampling_matrix(old, new))
    return layer


def export_model(
    model_dir: Path,
    out: Path,
    size: tuple[int, int] | None = None,
    int8: bool = False,
    calibration: Iterable[np.ndarray] = (),
) -> None:
    """`size` is that of the pictures which the file takes; by default, the training size.

    `calibration` is (H, W, 3) uint8 pictures of any size, like those that the file will see.
    An `int8` file needs them, unless it is of a DINOv2 model.
    """
    if out.suffix.lower() != ".onnx":
        raise Refusal(f"{out}: is not an ONNX file's name; end it in .onnx")
    if size and not all(side in SIDES for side in size):
        raise Refusal(f"size: cannot be {size[0]}x{size[1]}; use sides of 16 to {SIDES[-1]}")
    model = load_model(model_dir)
    width, height = size or model.card.architecture.size
    calibrated = int8 and model.card.architecture.encoder != "dinov2"
    pictures = islice(calibration, CALIBRATION_PICTURES if calibrated else 0)
    examples = [graph_inputs(picture, None, (width, height)) for picture in pictures]
    if calibrated and not examples:
        raise Refusal("int8: needs pictures to set its ranges; name a folder with --calibration")
    inputs = {"image": torch.zeros(1, height, width, 3).byte(), "focal_px": torch.ones(1)}
    graph = trace(_Whole(model, width, height), inputs, translations=TRANSLATIONS)
    if calibrated:
        graph = quantise(graph, iter(examples))
    elif int8:
        quantise_weights(graph.graph)
    name_absent_inputs(graph.graph)
    graph.doc_string = _DESCRIPTION
    onnx.helper.set_model_props(graph, {CARD_KEY: model.card.model_dump_json()})
    with atomic(out) as scratch:
        scratch.write_bytes(graph.SerializeToString())


def calibration_pictures(folder: Path) -> Iterator[np.ndarray]:
    """Spread evenly over the folder and those within it."""
    paths = sorted(filter(is_photograph, folder.rglob("*")))
    if not paths:
        raise Refusal(f"{folder}: is no folder with pictures; check the path")
    return map(read_image, paths[:: math.ceil(len(paths) / CALIBRATION_PICTURES)])
