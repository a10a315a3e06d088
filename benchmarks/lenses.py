"""`python -m benchmarks.lenses MODEL`: metres to people about 3 m away, through two lenses."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import pipeline
from benchmarks.movers import person_numbers
from blender_gen.dataset import render_dataset
from blender_gen.options import RenderOptions
from blender_gen.scene.shots import lens
from pipeline.data.body_kit import ensure_body_kit
from pipeline.data.rendered import read_rendered
from pipeline.inference.predictor import Predictor

LENSES_MM, DISTANCES_M = (24, 70), (2.5, 3.5)
SCENES, SIDE, SEED = 64, 320, 8  # no profile trains on this seed
SMALLEST_SHARE = 0.01  # of the picture


def ratios(predictor: Predictor, folder: Path) -> Iterator[float]:
    """Predicted over true distance, for each person in the range."""
    for read in read_rendered(folder).frames:
        frame = read()
        assert frame.depth is not None
        depth = predictor.predict(frame.image, frame.camera).depth
        numbers = person_numbers(folder, frame.name)
        for mask in (numbers == number for number in np.unique(numbers[numbers > 0])):
            truth = np.median(frame.depth[mask])
            if DISTANCES_M[0] < truth < DISTANCES_M[1] and mask.mean() > SMALLEST_SHARE:
                yield float(np.median(depth[mask]) / truth)


def compare(model: str, scenes: int = SCENES) -> dict[int, dict[str, float]]:
    ensure_body_kit()
    predictor, found = pipeline.load(model), {}
    for millimetres in LENSES_MM:
        options = RenderOptions(count=scenes, seed=SEED, camera=lens(millimetres, SIDE, SIDE))
        errors = np.array([*ratios(predictor, render_dataset(options))]) - 1
        found[millimetres] = {
            "people": len(errors),
            "within_10_percent": int((np.abs(errors) < 0.1).sum()),
            "bias": round(float(np.median(errors)), 3),
            "median_error": round(float(np.median(np.abs(errors))), 3),
        }
    return found


if __name__ == "__main__":
    print(json.dumps(compare(sys.argv[1])))
