"""A test set's scores on disk: TEST.json with every mean, TEST.csv with each picture's AbsRel."""

from __future__ import annotations

import csv
import json
from collections.abc import Sequence
from pathlib import Path

from pipeline.evaluation.protocols import Scores, mean_scores
from pipeline.runtime.files import atomic, write_json
from pipeline.runtime.settings import Params

SCORES = Path("reports/scores")
STAGE_MODELS = {
    "stage1": Path("models/relative"),
    "stage2": Path("models/sharp"),
    "stage3": Path("models/metric"),
}
FINAL = "stage3"
HEADLINES = {
    "AbsRel, scaled": ("median_scaled", "abs_rel"),
    "AbsRel, metres": ("metres", "abs_rel"),
    "Boundary F1": ("median_scaled", "boundary_f1"),
}
_CLONED_DRIVES = "VKITTI2's Scene01 and Scene20 are said to clone two of Eigen's test drives."


def write_scores(
    folder: Path, test: str, frames: list[int], scores: dict[str, list[Scores]]
) -> None:
    """`scores` has, for each model, an entry for each of the `frames`."""
    write_json(folder / f"{test}.json", {name: mean_scores(each) for name, each in scores.items()})
    columns = ([round(picture_error(one), 5) for one in each] for each in scores.values())
    # Frames go by number: their names are the user's, and this file is shared.
    path = folder / f"{test}.csv"
    with atomic(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("frame", *scores), *zip(frames, *columns, strict=True)])


def picture_error(scores: Scores) -> float:
    """AbsRel in the model's own unit."""
    return scores.get("metres", scores["median_scaled"])["abs_rel"]


def read_means(folder: Path, test: str, searched: Sequence[str]) -> dict[str, Scores]:
    """By model. Each searched model has a subfolder."""
    files = (part / f"{test}.json" for part in (folder, *(folder / name for name in searched)))
    return {name: means for file in files for name, means in json.loads(file.read_bytes()).items()}


def read_picture_errors(folder: Path, test: str, model: str) -> dict[int, float]:
    with (folder / f"{test}.csv").open(newline="", encoding="utf-8") as file:
        return {int(row["frame"]): float(row[model]) for row in csv.DictReader(file)}


def caveats(params: Params) -> list[str]:
    """What a reader of these scores should know."""
    data = params.get("data", {})
    cloned = any(
        {1, 20} & set(entry.get("scenes", [1]))
        for entry in data.values()
        if entry["kind"] == "vkitti2"
    )
    on_kitti = any(data.get(test, {}).get("kind") == "kitti" for test in params["tests"])
    return [_CLONED_DRIVES] if cloned and on_kitti else []
