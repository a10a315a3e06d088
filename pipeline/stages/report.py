"""Writes reports/index.html: one page on the data, the training and the results."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pipeline.data.packed import PackedSet
from pipeline.evaluation.score_files import SCORES, STAGE_MODELS, caveats, read_means
from pipeline.inference.predictor import Predictor
from pipeline.report.charts import loss_curves
from pipeline.report.gallery import Gallery
from pipeline.report.page import write_report
from pipeline.report.search import read_search
from pipeline.report.sheet import Sheet
from pipeline.runtime.settings import NO_SOURCE, Params

_USES = {"video": "video", "synthetic": "labels", "source": "labels", "mixed_in": "labels"}


@dataclass(frozen=True)
class Contents:
    tests: list[str]
    uses: dict[str, list[str]]  # for each source, what it served as
    searched: list[str]
    notes: list[str]


def arguments(params: Params) -> tuple[Contents, Path]:
    uses: dict[str, list[str]] = {}
    for number in (1, 2, 3):
        stage = params[f"stage{number}"]
        if stage.get("head") == "none" or not (stage["steps"] or stage.get("head") == "mean_ratio"):
            continue
        for key, use in _USES.items():
            if stage.get(key, NO_SOURCE) != NO_SOURCE:
                uses.setdefault(stage[key], []).append(f"Stage {number} {use}")
    for key in ("video", "labelled", "mixed_in") if params.get("searched") else ():
        if (source := params["lessons"].get(key, NO_SOURCE)) != NO_SOURCE:
            uses.setdefault(source, []).append("Small model")
    uses |= {test: ["Test"] for test in params["tests"]}
    return Contents(params["tests"], uses, params.get("searched", []), caveats(params)), Path()


def run(contents: Contents, project: Path) -> None:
    reports, scores, searched = project / "reports", project / SCORES, contents.searched
    sets = {name: PackedSet(project / "data" / name) for name in contents.uses}
    folders = {**STAGE_MODELS, **{name: Path("models", name) for name in searched}}
    models = {name: Predictor.open(project / folder) for name, folder in folders.items()}
    trained = [*STAGE_MODELS, *(["distil"] if searched else [])]
    page = write_report(
        reports,
        notes=contents.notes,
        models={name: predictor.model for name, predictor in models.items()},
        scores={test: read_means(scores, test, searched) for test in contents.tests},
        galleries=[Gallery(sets[test], models, scores) for test in contents.tests],
        sheets=[Sheet(sets[name], uses) for name, uses in contents.uses.items()],
        curves={name: loss_curves(reports / name / "curves.csv") for name in trained},
        search=read_search(scores / "search") if searched else None,
    )
    print(f"The report is in {page}")
