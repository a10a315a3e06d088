"""Scores the small model and its int8 file on one test set. `evaluate` needs no search."""

from __future__ import annotations

from pathlib import Path

from pipeline.evaluation.score_files import SCORES
from pipeline.evaluation.scoring import Predicts
from pipeline.inference.exported import Exported
from pipeline.inference.predictor import Predictor
from pipeline.runtime.settings import Params
from pipeline.stages.evaluate import score_predictors


def arguments(params: Params, test: str) -> tuple[Path, Path, Path, Path]:
    int8 = Path("models/onnx/small-int8.onnx")
    return Path("models/small"), int8, Path("data", test), SCORES / "small"


def run(model_dir: Path, int8: Path, test_dir: Path, out_dir: Path) -> None:
    predictors: dict[str, Predicts] = {"small": Predictor.open(model_dir)}
    score_predictors({**predictors, "small_int8": Exported(int8)}, test_dir, out_dir)
