"""What a person sees of a run: a progress bar, depth previews and loss curves."""

from __future__ import annotations

import csv
import math
from pathlib import Path

import numpy as np
from PIL import Image

from blender_gen.errors import Refusal
from pipeline.data.packed import PackedSet
from pipeline.geometry.resize import resize_image
from pipeline.inference.predictor import Predictor
from pipeline.inference.preview import side_by_side, stacked
from pipeline.models.depth import DepthModel
from pipeline.runtime.files import atomic
from pipeline.runtime.progress import progress
from pipeline.training.checkpoint import History

PREVIEWS, PREVIEW_FRAMES = 4, 3
COLLAPSED_SPREAD = 1e-3  # standard deviation of log depth within a picture


class ProgressBar:
    def __init__(self, title: str, steps: int) -> None:
        self.bar = progress(title, total=steps, unit="step")

    def __call__(self, done: int, history: History) -> None:
        if not self.bar.n:  # steps that a checkpoint restored say nothing of the speed
            self.bar.n = self.bar.last_print_n = self.bar.initial = done - 1
        if history:
            self.bar.set_postfix_str(f"loss {history[-1]['total']:.4f}", refresh=False)
        self.bar.update()
        if done == self.bar.total:
            self.bar.close()


class Previews:
    """Depth for a few training pictures, redrawn several times in a run."""

    def __init__(self, model: DepthModel, sources: list[PackedSet], steps: int, path: Path) -> None:
        self.model, self.path, self.interval = model, path, max(100, math.ceil(steps / PREVIEWS))
        self.images = [
            source.frame(index).image
            for source in sources
            for index in np.linspace(0, source.count - 1, PREVIEW_FRAMES, dtype=int).tolist()
        ]

    def __call__(self, done: int, history: History) -> None:
        if done % self.interval == 0:
            self.draw()

    def draw(self) -> list[np.ndarray]:
        predictor = Predictor(self.model.eval())
        depths = [predictor.predict_coarse(image, None).depth for image in self.images]
        self.model.train()
        rows = [
            side_by_side(resize_image(image, (depth.shape[1], depth.shape[0])), depth)
            for image, depth in zip(self.images, depths, strict=True)
        ]
        with atomic(self.path) as scratch:
            Image.fromarray(stacked(rows)).save(scratch)
        return depths

    def refuse_collapse(self) -> None:
        if has_collapsed(self.draw()):
            raise Refusal(f"{self.path}: depth collapsed to a constant; lower lr or add video")


def has_collapsed(depths: list[np.ndarray]) -> bool:
    return not max(np.log(depth).std() for depth in depths) > COLLAPSED_SPREAD


def write_curves(history: History, path: Path) -> None:
    with atomic(path) as scratch, scratch.open("w", newline="") as file:
        writer = csv.DictWriter(file, history[0] if history else ["step", "total"])
        writer.writeheader()
        writer.writerows({name: round(value, 6) for name, value in row.items()} for row in history)
