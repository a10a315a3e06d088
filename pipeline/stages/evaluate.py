"""Scores each stage's model on one test set, beside a constant."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from blender_gen.work import work_folder
from pipeline.data.packed import PackedSet
from pipeline.evaluation.protocols import Scores
from pipeline.evaluation.score_files import SCORES, STAGE_MODELS, write_scores
from pipeline.evaluation.scoring import Constant, Predicts, median_truths, score_model
from pipeline.inference.predictor import Predictor
from pipeline.models.card import digest_model
from pipeline.runtime.code import digest_stage
from pipeline.runtime.files import digest_values, write_json
from pipeline.runtime.settings import Params


def arguments(params: Params, test: str) -> tuple[dict[str, Path], Path, Path]:
    return STAGE_MODELS, Path("data", test), SCORES


def run(models: dict[str, Path], test_dir: Path, out_dir: Path) -> None:
    test = PackedSet(test_dir)
    scores = {"constant": score_model(Constant(test), test)}
    scores |= {name: _scored_once(folder, test) for name, folder in models.items()}
    write_scores(out_dir, test_dir.name, list(median_truths(test)), scores)


def score_predictors(predictors: Mapping[str, Predicts], test_dir: Path, out_dir: Path) -> None:
    test = PackedSet(test_dir)
    scores = {name: score_model(predictor, test) for name, predictor in predictors.items()}
    write_scores(out_dir, test_dir.name, list(median_truths(test)), scores)


def _scored_once(model: Path, test: PackedSet) -> list[Scores]:
    """Experiments share their early models, and a stage without steps passes its model on."""
    key = digest_values(digest_model(model), test.digest, digest_stage("evaluate"))
    path = work_folder() / "scores" / f"{key}.json"
    if not path.exists():
        write_json(path, score_model(Predictor.open(model), test))
    return json.loads(path.read_bytes())
