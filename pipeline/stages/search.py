"""Finds the most accurate network inside the budget, and writes its layout."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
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
from pipeline.search.course import Lessons
from pipeline.search.laboratory import Laboratory, Result, Runner
from pipeline.search.methods import METHODS
from pipeline.search.runners import trial_runner
from pipeline.search.settings import Search
from pipeline.search.space import write_layout
from pipeline.search.teacher import School
from pipeline.search.trial import Trial, prepare_trial

GRID_SHARE = 0.25  # of the training frames, for the searches that choose α
Prepare = Callable[..., Trial]


def arguments(params: Params) -> tuple[Search, School, Architecture, Path, Path]:
    settings, network = section(Search, params, "search"), section(Architecture, params, "network")
    school = School(section(Lessons, params, "lessons"))
    return settings, school, network, Path("models/small.yaml"), Path("reports/scores/search")


def run(settings: Search, school: School, network: Architecture, out: Path, reports: Path) -> None:
    small = school.lessons.architecture(network)
    meter = Meter(settings.budget, small.size)
    prepare = partial(prepare_trial, school.parts(), school.lessons, network)
    with trial_runner(*chosen_pool()) as runner:
        grid = _try_alphas(settings, prepare, runner, meter)
        alpha = max(grid, key=lambda a: (grid[a], -abs(a - settings.alpha)), default=settings.alpha)
        lab = _search(settings, alpha, prepare(settings.trial), runner, meter)
        finals = _final_round(settings, prepare, lab)
    winner = finals[0] if finals else lab.winner
    if not winner:
        raise _no_winner(lab)
    write_layout(winner.layout, out)
    summary = {
        "method": settings.method,
        "alpha": alpha,
        "alpha_grid": list(grid.items()),
        "winner": winner.layout.name,
        "finals": {result.layout.name: result.outcome.delta1 for result in finals},
        "budget": settings.budget.model_dump(exclude={"latency_table"}),
        "size": small.model_dump()["size"],
        "trials": len(lab.results),
    }
    _write_reports(summary, list(_rows(lab)), reports)


def _search(settings: Search, alpha: float, trial: Trial, run: Runner, meter: Meter) -> Laboratory:
    with progress(f"Searching, α {alpha}", total=settings.most_trials, unit="trial") as bar:
        lab = Laboratory(trial, run, meter, alpha, settings.proxy, bar.update)
        METHODS[settings.method](lab, settings, settings.starting_layout())
    return lab


def _try_alphas(
    settings: Search, prepare: Prepare, run: Runner, meter: Meter
) -> dict[float, float]:
    """For each α of the grid, the accuracy of the network that it leads to."""
    if not settings.alpha_grid:
        return {}
    subset = prepare(settings.trial, GRID_SHARE)
    winners = {
        a: _search(settings, a, subset, run, meter).winner for a in sorted(settings.alpha_grid)
    }
    return {alpha: found.outcome.delta1 if found else 0.0 for alpha, found in winners.items()}


def _final_round(settings: Search, prepare: Prepare, lab: Laboratory) -> list[Result]:
    finalists = lab.finalists(settings.finalists, settings.starting_layout())
    if len(finalists) < 2:
        return []
    with progress("Final round", total=len(finalists), unit="trial") as bar:
        final = replace(lab, trial=prepare(settings.final), on_trials=bar.update, results={})
        final.train(dict.fromkeys(finalists), iteration=0)
    return final.ranking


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
