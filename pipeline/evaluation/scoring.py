"""Scoring a model on a whole test set."""

from __future__ import annotations

import typing
from functools import lru_cache

import numpy as np

from blender_gen.errors import Refusal
from pipeline.data.packed import PackedSet
from pipeline.evaluation.protocols import PROTOCOLS, Scores, score
from pipeline.geometry.camera import Camera
from pipeline.inference.prediction import Prediction
from pipeline.runtime.progress import progress


class Predicts(typing.Protocol):
    def predict_coarse(self, image: np.ndarray, camera: Camera | None) -> Prediction: ...


@lru_cache(maxsize=1)  # it reads every frame, and each model asks
def median_truths(test: PackedSet) -> dict[int, float]:
    """By index, for the frames in which the protocol scores a pixel."""
    protocol, medians = PROTOCOLS[test.protocol], {}
    for index in test.labelled:
        truth = test.frame(index).depth
        assert truth is not None
        if (scored := truth[protocol.scored_pixels(truth)]).size:
            medians[index] = float(np.median(scored))
    if not medians:
        raise Refusal(f"{test.folder}: has no depth labels to score; take it out of `tests`")
    return medians


def score_model(predictor: Predicts, test: PackedSet) -> list[Scores]:
    """One entry for each frame of `median_truths`."""
    protocol, scores = PROTOCOLS[test.protocol], []
    for index in progress(f"Scoring {test.folder.name}", median_truths(test), unit="image"):
        frame = test.frame(index)
        assert frame.depth is not None
        found = predictor.predict_coarse(frame.image, frame.camera)
        scores.append(score(found.depth, frame.depth, protocol, found.unit == "metres"))
    return scores


class Constant:
    """A generous baseline: it is told the test set's typical depth."""

    def __init__(self, test: PackedSet) -> None:
        self.depth = np.full((1, 1), np.median([*median_truths(test).values()]), np.float32)

    def predict_coarse(self, image: np.ndarray, camera: Camera | None) -> Prediction:
        return Prediction(self.depth, "metres", camera)
