"""Turning a row into changes to the project's own settings."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from blender_gen.errors import Refusal
from pipeline.ablation.rows import OWN_LOSS, Lesson, Row
from pipeline.data.dataset import Dataset
from pipeline.data.kitti import Kitti
from pipeline.runtime.settings import NO_SOURCE, Params
from pipeline.stages.check import AllSettings
from pipeline.training.recipe import SyntheticLoss, Training

TARGET = "metrics"
KITTI_LABELS = "kitti_labelled"
NO_REAL_LABELS = "no real training labels (lidar on the training drives, or an untested rgbd set)"


@dataclass(frozen=True)
class Plan:
    params: Params  # as written
    settings: AllSettings

    def __post_init__(self) -> None:
        stage1, stage2 = self.settings.stage1, self.settings.stage2
        lacking = {
            "stage1.steps": not stage1.steps,
            "stage2.steps": not stage2.steps,
            "stage2.video": stage2.video == NO_SOURCE,
            "stage2.synthetic": stage2.synthetic == NO_SOURCE,
            "stage3.steps": not self.settings.stage3.steps,
        }
        if key := next((key for key, lacks in lacking.items() if lacks), None):
            remedy = "set it, or start from a profile with all three stages, such as demo or street"
            raise Refusal(f"params.yaml: {key}: is off, but the ablation needs it; {remedy}")

    def obstacle(self, row: Row) -> str | None:
        """Why this project cannot run the row."""
        return NO_REAL_LABELS if row.real_labels and not self.real_labels else None

    def changes(self, row: Row, seed: int) -> dict[str, Any]:
        """Every row sets the same keys, so it does not matter which ran before."""
        stage2, stage3 = self.settings.stage2, self.settings.stage3
        real = self.real_labels if row.real_labels else None
        changes: dict[str, Any] = {
            "stage1": self._lesson(row.stage1, self.settings.stage1, seed),
            "stage2": {
                "steps": stage2.steps if row.stage2 else 0,
                **self._lesson(row.stage2 or row.stage1, stage2, seed),
            },
            "stage3": {
                "head": row.head,
                "source": real[0] if real else stage2.synthetic,
                "mixed_in": NO_SOURCE if real else stage2.mixed_in,
                "seed": stage3.seed + seed,
            },
            "searched": [],
        }
        if real and real[0] not in self.settings.data:
            changes["data"] = {real[0]: real[1].model_dump(mode="json")}
        return flattened(changes)

    def options(self, row: Row, seed: int) -> list[str]:
        """The changes as arguments of `dvc exp run`, where ++ adds a key that the file lacks."""
        written = flattened(self.params)
        overrides = (
            f"{'' if key in written else '++'}{key}={_override_value(value)}"
            for key, value in self.changes(row, seed).items()
        )
        return [word for override in overrides for word in ("-S", override)]

    def data_stages(self) -> list[str]:
        """Those that make the sources which rows share."""
        stage2 = self.settings.stage2
        names = [stage2.video, stage2.synthetic, stage2.mixed_in, *self.settings.tests]
        used = (name for name in names if name != NO_SOURCE)
        return [f"{'ingest' if name in self.settings.data else 'pack'}@{name}" for name in used]

    def row_stages(self, row: Row) -> list[str]:
        """The rest of the way to the target, in order."""
        real = self.real_labels if row.real_labels else None
        labels = [f"scan@{real[0]}", f"ingest@{real[0]}"] if real else []
        scoring = [f"evaluate@{test}" for test in self.settings.tests]
        return [*labels, "train@stage1", "train@stage2", "scale", *scoring, TARGET]

    @cached_property
    def real_labels(self) -> tuple[str, Dataset] | None:
        """The training drives' lidar, else an RGB-D folder that shares nothing with a test."""
        data = self.settings.data
        if isinstance(video := data.get(self.settings.stage2.video), Kitti):
            scanned = video.model_copy(update={"part": "labelled"})
            if scanned.recordings():
                return KITTI_LABELS, scanned
        tests = [data[test] for test in self.settings.tests if test in data]
        for name, dataset in data.items():
            tested = any(dataset.recordings() & test.recordings() for test in tests)
            if dataset.kind == "rgbd" and not tested:
                return name, dataset
        return None

    def _lesson(self, lesson: Lesson, stage: Training, seed: int) -> dict[str, Any]:
        sources = self.settings.stage2
        loss = self._loss(lesson.loss) if lesson.loss else stage.synthetic_loss
        return {
            "video": sources.video if lesson.video else NO_SOURCE,
            "synthetic": sources.synthetic if lesson.loss else NO_SOURCE,
            "mixed_in": sources.mixed_in if lesson.loss else NO_SOURCE,
            "synthetic_loss": loss.model_dump(),
            "allow_collapse": True,
            "seed": stage.seed + seed,
        }

    def _loss(self, name: str) -> SyntheticLoss:
        current = self.settings.stage2.synthetic_loss
        if name == OWN_LOSS:
            is_papers = any(
                current == self._loss(term) for term in ("gradient", "aligned_l1", "l1", "silog")
            )
            return SyntheticLoss() if is_papers else current
        return SyntheticLoss(**{term: float(term == name) for term in SyntheticLoss.model_fields})


def flattened(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested values under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        nested = isinstance(value, dict)
        flat |= flattened(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def _override_value(value: Any) -> str:
    """In Hydra's grammar, which DVC uses for -S."""
    if not isinstance(value, str):
        return json.dumps(value)
    plain = value.isascii() and value.isidentifier()
    return value if plain else QuotedString(value, Quote.single).with_quotes()
