"""What the architecture search tried and chose."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.report.charts import chart_uri
from pipeline.search.plots import (
    SUMMARY,
    accuracy_against_alpha,
    accuracy_against_cost,
    finished_trials,
)

LISTED = 10


@dataclass(frozen=True)
class Search:
    summary: dict[str, Any]
    leaders: list[dict[str, str]]  # the winner, then the most accurate other trials
    charts: list[str]


def read_search(folder: Path) -> Search:
    summary = json.loads((folder / SUMMARY).read_bytes())
    trials = finished_trials(folder)
    trials.sort(key=lambda trial: (trial["name"] != summary["winner"], -float(trial["delta1"])))
    figures = [accuracy_against_cost, *([accuracy_against_alpha] if summary["alpha_grid"] else [])]
    return Search(summary, trials[:LISTED], [chart_uri(partial(draw, folder)) for draw in figures])
