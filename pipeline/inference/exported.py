"""Running a file that `fathom export` wrote."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from pipeline.geometry.camera import Camera
from pipeline.geometry.resize import resize_image
from pipeline.inference.onnx_graph import open_session
from pipeline.inference.prediction import Prediction
from pipeline.models.card import Card

CARD_KEY = "card"


class Exported:
    def __init__(self, path: Path) -> None:
        self._session = open_session(path)
        metadata = self._session.get_modelmeta().custom_metadata_map
        self.card = Card.model_validate_json(metadata[CARD_KEY])
        _, height, width, _ = self._session.get_inputs()[0].shape
        self.size = width, height

    def predict_coarse(self, image: np.ndarray, camera: Camera | None) -> Prediction:
        """As `Predictor.predict_coarse`. A picture of another size is stretched to the file's."""
        depth = self._session.run(None, graph_inputs(image, camera, self.size))[0][0]
        if camera is None:
            return Prediction(depth, "relative", None)
        return Prediction(depth, self.card.unit, camera.resized(*depth.shape[::-1]))


def graph_inputs(
    image: np.ndarray, camera: Camera | None, size: tuple[int, int]
) -> dict[str, np.ndarray]:
    """With no camera, the lens is the canonical one."""
    focal = camera.resized(*size).focal if camera else math.sqrt(math.prod(size))
    return {"image": resize_image(image, size)[None], "focal_px": np.array([focal], np.float32)}
