"""Gathers the headline scores into one small metrics file, and prints them."""

from __future__ import annotations

from pathlib import Path

from rich.console import Console
from rich.table import Table

from pipeline.evaluation.protocols import Scores
from pipeline.evaluation.score_files import HEADLINES, SCORES, caveats, read_means
from pipeline.runtime.files import write_json
from pipeline.runtime.settings import Params

_SCALED, _METRES, _BOUNDARY = HEADLINES.values()
# Each becomes a column of `dvc exp show`, so a model has only what its stage is there to improve.
COLUMNS = {
    "stage1": {"abs_rel": _SCALED},
    "stage2": {"abs_rel": _SCALED, "boundary_f1": _BOUNDARY},
    "stage3": {"abs_rel_metres": _METRES},
    "small": {"abs_rel": _SCALED, "abs_rel_metres": _METRES},
}


def arguments(params: Params) -> tuple[list[str], list[str], list[str], Path, Path]:
    searched = params.get("searched", [])
    return params["tests"], searched, caveats(params), SCORES, Path("reports/metrics.json")


def run(tests: list[str], searched: list[str], notes: list[str], scores: Path, out: Path) -> None:
    means = {test: read_means(scores, test, searched) for test in tests}
    write_json(out, {test: _columns(models) for test, models in means.items()})
    table = Table("Test set", "Model", *HEADLINES, caption=" ".join(notes))
    for test, models in means.items():
        for model, found in models.items():
            figures = (found.get(kind, {}).get(name) for kind, name in HEADLINES.values())
            table.add_row(test, model, *("" if f is None else f"{f:.3f}" for f in figures))
    Console(markup=False).print(table)


def _columns(models: dict[str, Scores]) -> dict[str, dict[str, float]]:
    chosen = {
        model: {
            column: round(scores[kind][name], 4)
            for column, (kind, name) in COLUMNS.get(model, {}).items()
            if name in scores.get(kind, {})
        }
        for model, scores in models.items()
    }
    return {model: columns for model, columns in chosen.items() if columns}
