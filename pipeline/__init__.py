"""Fathom: sharp metric depth from one camera."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.inference.predictor import Predictor

# ONNX Runtime reports its use to Microsoft unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def load(model_dir: str | Path) -> Predictor:
    """Open a saved model: `load("models/metric").predict(image, camera)`."""
    from pipeline.inference.predictor import Predictor  # late, so that `fathom --help` is quick

    return Predictor.open(Path(model_dir))
