"""Pictures for a page, as data URIs."""

from __future__ import annotations

import base64
import io
import math
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from PIL import Image

from pipeline.data.packed import PackedSet
from pipeline.evaluation.protocols import PROTOCOLS, Scores, score
from pipeline.evaluation.scoring import Predicts
from pipeline.geometry.resize import resize_image, resize_label, resize_prediction, shrunk
from pipeline.inference.prediction import Prediction
from pipeline.inference.preview import colourise, depth_limits

Item = TypeVar("Item")
MAX_PIXELS = 640 * 192
ERROR_LIMIT = 0.5  # the relative error that takes the brightest colour


def evenly(items: Sequence[Item], count: int) -> list[Item]:
    """The middle one of each of `count` equal parts."""
    count = min(count, len(items))
    return [items[(2 * part + 1) * len(items) // (2 * count)] for part in range(count)]


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture_uri(pixels: np.ndarray) -> str:
    """(H, W, 3) uint8 RGB."""
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "WEBP", quality=85, method=2)
    return data_uri(content.getvalue(), "image/webp")


def depth_ramp_uri() -> str:
    """From near to far."""
    return picture_uri(colourise(np.geomspace(1, 2, 256)[None], (1, 2)))


def error_ramp_uri() -> str:
    return picture_uri(_error_colours(np.linspace(0, ERROR_LIMIT, 256)[None]))


class Scene:
    """One frame, and depth maps of it in the colours of its truth."""

    def __init__(self, source: PackedSet, index: int) -> None:
        self.frame, self.protocol = source.frame(index), PROTOCOLS[source.protocol]
        height, width = self.frame.image.shape[:2]
        self.size = shrunk((width, height), MAX_PIXELS)

    @property
    def truth(self) -> np.ndarray:
        assert self.frame.depth is not None
        return self.frame.depth

    @property
    def limits(self) -> tuple[float, float]:
        return depth_limits(self.truth)

    def predicted(self, model: Predicts) -> Prediction:
        return model.predict_coarse(self.frame.image, self.frame.camera)

    def scores(self, found: Prediction) -> Scores:
        return score(found.depth, self.truth, self.protocol, found.unit == "metres")

    def aligned(self, depth: np.ndarray) -> np.ndarray:
        """Scaled to the truth's median, as for scoring."""
        scored = self.protocol.scored_pixels(self.truth)
        ours = self.protocol.resize(depth, (scored.shape[1], scored.shape[0]))[scored]
        return depth * (np.median(self.truth[scored]) / np.median(ours))

    def in_metres(self, found: Prediction) -> np.ndarray:
        return found.depth if found.unit == "metres" else self.aligned(found.depth)

    def image_uri(self) -> str:
        return picture_uri(resize_image(self.frame.image, self.size))

    def truth_uri(self) -> str:
        return picture_uri(colourise(self._visible(self.truth), self.limits))

    def depth_uri(self, depth: np.ndarray) -> str:
        return picture_uri(colourise(resize_prediction(depth, self.size), self.limits))

    def error_uri(self, depth: np.ndarray) -> str:
        """|depth − truth| / truth, and grey where nothing is scored."""
        truth = self._visible(np.where(self.protocol.scored_pixels(self.truth), self.truth, 0))
        ours = resize_prediction(depth, self.size).clip(self.protocol.near, self.protocol.far)
        colours = _error_colours(np.abs(ours - truth) / truth.clip(min=self.protocol.near))
        colours[truth == 0] = 128
        return picture_uri(colours)

    def _visible(self, truth: np.ndarray) -> np.ndarray:
        """At the page's size, with lidar's single pixels grown so that they can be seen."""
        if np.count_nonzero(self.truth) < self.truth.size / 4:
            side = 1 + 2 * math.ceil(truth.shape[1] / self.size[0])
            truth = np.where(truth > 0, truth, cv2.dilate(truth, np.ones((side, side), np.uint8)))
        return resize_label(truth, self.size)


def _error_colours(error: np.ndarray) -> np.ndarray:
    levels = (255 * (error / ERROR_LIMIT).clip(max=1)).astype(np.uint8)
    return cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)
