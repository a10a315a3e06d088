"""What the models make of one test set's pictures."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pipeline.data.packed import PackedSet
from pipeline.evaluation.score_files import FINAL, picture_error, read_picture_errors
from pipeline.evaluation.scoring import Predicts
from pipeline.geometry.resize import resize_image, resize_prediction, shrunk
from pipeline.inference.cloud import coloured_points
from pipeline.inference.prediction import Prediction
from pipeline.report.pictures import Scene, evenly

COMPARED, EXTREMES, CLOUDS = 3, 3, 2
CLOUD_POINTS = 50_000
_CLOUD_STEPS = 32767  # positions are stored as int16


@dataclass(frozen=True)
class Panel:
    subject: str  # "image", "truth", "error" or a model
    uri: str
    error: float | None = None
    in_metres: bool = False


@dataclass(frozen=True)
class Strip:
    """Panels of one frame."""

    scene: Scene
    panels: list[Panel]


@dataclass(frozen=True)
class Cloud:
    name: str
    positions: str  # base64 of little-endian int16 (N, 3), in steps of `step` times the median z
    colours: str  # base64 of uint8 (N, 3)
    step: float
    half_view: tuple[float, float]  # x/z and y/z at the picture's edges
    median: float
    unit: str


class Gallery:
    def __init__(self, test: PackedSet, models: Mapping[str, Predicts], scores: Path) -> None:
        self.test, self.name, self.models = test, test.folder.name, models
        self.errors = read_picture_errors(scores, self.name, FINAL)
        self.ranked = sorted(self.errors, key=self.errors.__getitem__)

    def compared(self) -> list[Strip]:
        scenes = (Scene(self.test, index) for index in evenly(list(self.errors), COMPARED))
        return [
            _strip(s, [_panel(s, n, s.predicted(m)) for n, m in self.models.items()])
            for s in scenes
        ]

    def best(self) -> list[Strip]:
        return [self._case(index) for index in self.ranked[: min(EXTREMES, len(self.ranked) // 2)]]

    def worst(self) -> list[Strip]:
        worse_half = self.ranked[len(self.ranked) // 2 :]
        return [self._case(index) for index in worse_half[::-1][:EXTREMES]]

    def clouds(self) -> list[Cloud]:
        scenes = (Scene(self.test, index) for index in evenly(list(self.errors), CLOUDS))
        return [_cloud(scene, scene.predicted(self.models[FINAL])) for scene in scenes]

    def _case(self, index: int) -> Strip:
        scene = Scene(self.test, index)
        found = scene.predicted(self.models[FINAL])
        error = Panel("error", scene.error_uri(scene.in_metres(found)))
        return _strip(scene, [_panel(scene, FINAL, found), error])


def _strip(scene: Scene, panels: list[Panel]) -> Strip:
    given = [Panel("image", scene.image_uri()), Panel("truth", scene.truth_uri())]
    return Strip(scene, [*given, *panels])


def _panel(scene: Scene, model: str, found: Prediction) -> Panel:
    uri = scene.depth_uri(scene.in_metres(found))
    return Panel(model, uri, picture_error(scene.scores(found)), found.unit == "metres")


def _cloud(scene: Scene, found: Prediction) -> Cloud:
    size = shrunk((found.depth.shape[1], found.depth.shape[0]), CLOUD_POINTS)
    image, camera = resize_image(scene.frame.image, size), scene.frame.camera.resized(*size)
    thinned = replace(found, depth=resize_prediction(found.depth, size), camera=camera)
    points, colours = coloured_points(image, thinned)
    median = float(np.median(found.depth))
    extent = float(np.abs(points).max(initial=median))
    positions = np.round(points / extent * _CLOUD_STEPS).astype("<i2")
    packed = [base64.b64encode(array.tobytes()).decode() for array in (positions, colours)]
    half_view = (camera.width / 2 / camera.fx, camera.height / 2 / camera.fy)
    step = extent / _CLOUD_STEPS / median
    return Cloud(scene.frame.name, packed[0], packed[1], step, half_view, median, found.unit)
