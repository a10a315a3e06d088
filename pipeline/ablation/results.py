"""Finished rows, kept in the work folder so that an interrupted ablation carries on."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pipeline.ablation.plan import Plan
from pipeline.ablation.rows import ROWS, Row
from pipeline.data.packed import PackedSet
from pipeline.evaluation.protocols import Scores
from pipeline.evaluation.score_files import FINAL, SCORES, STAGE_MODELS, read_means
from pipeline.evaluation.scoring import median_truths
from pipeline.inference.predictor import Predictor
from pipeline.models.saved import load_model
from pipeline.report.pictures import Scene, evenly
from pipeline.runtime.code import digest_stage
from pipeline.runtime.files import digest_files, digest_values, write_json
from pipeline.runtime.fingerprint import fingerprint
from pipeline.runtime.settings import NO_FILE, user_file
from pipeline.stages.check import AllSettings
from pipeline.training.monitor import has_collapsed

PICTURES = 2
_STAGES = ("render", "pack", "ingest", "train", "scale", "evaluate")


@dataclass(frozen=True)
class Result:
    """One row with one seed."""

    seed: int
    experiment: str
    scores: dict[str, Scores]  # by test set
    collapsed: bool
    pictures: dict[str, list[str]]  # "image", "truth" and "depth", as data URIs


class Results:
    """Those of the project's present settings, code and data."""

    def __init__(self, parent: Path, plan: Plan) -> None:
        self.key = _identity(plan)
        self.folder = parent / self.key
        self.folder.mkdir(exist_ok=True)

    def of(self, row: Row) -> list[Result]:
        paths = self.folder.glob(f"{row.name}.*.json")
        found = [Result(**json.loads(path.read_bytes())) for path in paths]
        return sorted(found, key=lambda result: result.seed)

    def add(self, row: Row, result: Result) -> None:
        write_json(self.folder / f"{row.name}.{result.seed}.json", asdict(result))


def read_result(project: Path, tests: tuple[str, ...], seed: int, experiment: str) -> Result:
    """Of the row that has just run. Unused stages pass their model on, so stage 3 is its end."""
    scores = {test: read_means(project / SCORES, test, ())[FINAL] for test in tests}
    test = PackedSet(project / "data" / tests[0])
    scenes = [Scene(test, index) for index in evenly(list(median_truths(test)), PICTURES)]
    predictor = Predictor(load_model(project / STAGE_MODELS[FINAL]))  # the GPU is the next row's
    depths = [scene.predicted(predictor).depth for scene in scenes]
    pictures = {
        "image": [scene.image_uri() for scene in scenes],
        "truth": [scene.truth_uri() for scene in scenes],
        "depth": [s.depth_uri(s.aligned(depth)) for s, depth in zip(scenes, depths, strict=True)],
    }
    return Result(seed, experiment, scores, has_collapsed(depths), pictures)


def render_inputs(settings: AllSettings) -> list[str]:
    """The user's calibrations and props, as params.yaml names them."""
    named = {path for wanted in settings.render.values() for path in (wanted.camera, wanted.props)}
    return sorted(named - {NO_FILE})


def _identity(plan: Plan) -> str:
    settings = plan.settings
    datasets = [*settings.data.values(), *([plan.real_labels[1]] if plan.real_labels else [])]
    files = [path for dataset in datasets for path in dataset.inputs()]
    data = fingerprint([*files, *map(user_file, render_inputs(settings))])
    code = [*map(digest_stage, _STAGES), digest_files([Path("dvc.yaml")])]
    rows = [plan.changes(row, 0) for row in ROWS]
    sections = {"render", "data", "network", "stage1", "stage2", "stage3", "tests"}
    return digest_values(settings.model_dump(mode="json", include=sections), rows, code, data)
