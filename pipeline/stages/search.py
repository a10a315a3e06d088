"""Finds the most accurate network inside the budget, and writes its layout."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from blender_gen.errors import Refusal
from blender_gen.pools import chosen_pool
from pipeline.models.card import Architecture
from pipeline.runtime.files import write_json
from pipeline.runtime.progress import progress
from pipeline.runtime.settings import Params, section
from pipeline.search import plots
from pipeline.search.budget import Meter
from pipeline.search.laboratory import Laboratory, Runner
from pipeline.search.lessons import Lessons
from pipeline.search.methods import METHODS
from pipeline.search.runners import trial_runner
from pipeline.search.settings import Search
from pipeline.search.space import write_layout
from pipeline.search.teacher import School
from pipeline.search.trial import Trial, prepare_trial

GRID_SHARE = 0.25  # of the training frames, for the searches that choose α


def arguments(params: Params) -> tuple[Search, School, Architecture, Path, Path]:
    settings, network = section(Search, params, "search"), section(Architecture, params, "network")
    school = School(section(Lessons, params, "lessons"))
    return settings, school, network, Path("models/small.yaml"), Path("reports/scores/search")


def run(settings: Search, school: School, network: Architecture, out: Path, reports: Path) -> None:
    settings.refuse_impossible_budget(network.size)
    parts, meter = school.parts(), Meter(settings.budget, network.size)
    grid: dict[float, float] = {}
    with trial_runner(*chosen_pool()) as runner:
        if settings.alpha_grid:
            subset = prepare_trial(parts, school.lessons, network, settings.trial, GRID_SHARE)
            for alpha in sorted(settings.alpha_grid):
                found = _search(settings, alpha, subset, runner, meter).winner
                grid[alpha] = found.outcome.delta1 if found else 0.0
        alpha = max(grid, key=lambda a: (grid[a], -abs(a - settings.alpha)), default=settings.alpha)
        trial = prepare_trial(parts, school.lessons, network, settings.trial)
        lab = _search(settings, alpha, trial, runner, meter)
    if not lab.winner:
        raise _no_winner(lab)
    write_layout(lab.winner.layout, out)
    summary = {
        "method": settings.method,
        "alpha": alpha,
        "alpha_grid": list(grid.items()),
        "winner": lab.winner.layout.name,
        "budget": settings.budget.model_dump(exclude={"latency_table"}),
        "size": network.model_dump()["size"],
        "trials": len(lab.results),
    }
    _write_reports(summary, list(_rows(lab)), reports)


def _search(settings: Search, alpha: float, trial: Trial, run: Runner, meter: Meter) -> Laboratory:
    with progress(f"Searching, α {alpha}", total=settings.most_trials, unit="trial") as bar:
        lab = Laboratory(trial, run, meter, alpha, settings.proxy, bar.update)
        METHODS[settings.method](lab, settings, settings.starting_layout())
    return lab


def _no_winner(lab: Laboratory) -> Refusal:
    if failures := [result.outcome.failure for result in lab.results.values() if result.fits]:
        remedy = f"lower search.trial.batch, or mend the cause and delete {lab.journal.path}"
        return Refusal(f"search: every trial inside the budget failed ({failures[0]}); {remedy}")
    remedy = "raise it, or set search.start to none so as to begin inside it"
    return Refusal(f"params.yaml: search.budget: no network that was tried is inside it; {remedy}")


def _rows(lab: Laboratory) -> Iterator[dict[str, Any]]:
    best = 0.0
    for number, (layout, result) in enumerate(lab.results.items(), start=1):
        best = max(best, result.outcome.delta1 if result.fits else 0.0)
        yield {
            "trial": number,
            "name": layout.name,
            "iteration": result.iteration,
            "parent": result.parent and result.parent.name,
            **{name: result.costs.get(name) for name in ("parameters", "macs", "latency_ms")},
            "score": lab.scores.get(layout),
            "delta1": result.outcome.delta1,
            "abs_rel": result.outcome.abs_rel,
            "grade": round(result.grade, 5),
            "best_delta1": best,
            "fits": result.fits,
            "failure": result.outcome.failure,
        }


def _write_reports(summary: dict[str, Any], rows: list[dict[str, Any]], folder: Path) -> None:
    write_json(folder / plots.SUMMARY, summary)
    with (folder / plots.TRIALS).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    plots.save_figure(plots.accuracy_against_cost(folder), folder / "cost.svg")
    if summary["alpha_grid"]:
        plots.save_figure(plots.accuracy_against_alpha(folder), folder / "alpha.svg")
