"""`python -m benchmarks.search proxies|tabu|control`, in a project whose models/metric is trained.

Times are CPU seconds on one thread. A trial that the journal knows is charged what it first took.
"""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any, get_args

import torch
from scipy.stats import spearmanr

from pipeline.models.layout import Layout
from pipeline.runtime.progress import progress
from pipeline.runtime.settings import read_params
from pipeline.search.budget import Meter
from pipeline.search.laboratory import Laboratory
from pipeline.search.methods import METHODS
from pipeline.search.settings import ProxyName
from pipeline.search.space import sample
from pipeline.search.trial import Outcome, Trial, prepare_trial
from pipeline.stages import search

RANKED, RETRAINED, SEEDS = 30, 10, (0, 1, 2)
Figures = dict[str, Any]


class Bench:
    def __init__(self) -> None:
        torch.set_num_threads(1)
        self.settings, school, network, *_ = search.arguments(read_params(Path("params.yaml")))
        self.meter = Meter(self.settings.budget, school.lessons.architecture(network).size)
        self.trial = prepare_trial(school.parts(), school.lessons, network, self.settings.trial)
        self.bar, self.spent_on_trials = progress("Trials", unit="trial"), 0.0

    def _run_here(
        self, trial: Trial, layouts: Sequence[Layout]
    ) -> Iterator[tuple[Layout, Outcome]]:
        for layout in layouts:
            outcome = trial.run(layout)
            self.spent_on_trials += outcome.cpu_seconds
            self.bar.update()
            yield layout, outcome

    def laboratory(self, fresh_seed: bool = False) -> Laboratory:
        course = self.trial.course.model_copy(update={"seed": self.trial.course.seed + fresh_seed})
        trial, settings = replace(self.trial, course=course), self.settings
        return Laboratory(trial, self._run_here, self.meter, settings.alpha, settings.proxy)

    def outcomes(self, layouts: list[Layout], fresh_seed: bool = False) -> list[Outcome]:
        results = self.laboratory(fresh_seed).train(dict.fromkeys(layouts), 0)
        return [result.outcome for result in results]

    def search(self, **changes: Any) -> Figures:
        settings, lab = self.settings.model_copy(update=changes), self.laboratory()
        started = time.process_time() - self.spent_on_trials
        METHODS[settings.method](lab, settings, settings.starting_layout())
        return self.figures(lab, overhead=time.process_time() - self.spent_on_trials - started)

    def random_search(self, seed: int, seconds: float, given: list[Layout]) -> Figures:
        """It tries the `given` networks first, and goes on until trials have taken `seconds`."""
        lab, rng = self.laboratory(), Random(seed)
        lab.train(dict.fromkeys(given), 0)
        while _trial_seconds(lab) < seconds:
            lab.train({sample(rng, self.meter.fits): None}, 0)
        return self.figures(lab, overhead=0)

    def figures(self, lab: Laboratory, overhead: float) -> Figures:
        assert lab.winner
        found, (again,) = lab.winner.outcome, self.outcomes([lab.winner.layout], fresh_seed=True)
        return {
            "trials": len(lab.results),
            "seconds": round(_trial_seconds(lab) + overhead, 1),
            "of_which_scoring": round(overhead, 1),
            "winner": {"delta1": found.delta1, "abs_rel": found.abs_rel},
            "retrained": {"delta1": again.delta1, "abs_rel": again.abs_rel},
        }


def _trial_seconds(lab: Laboratory) -> float:
    return sum(result.outcome.cpu_seconds for result in lab.results.values())


def proxies(bench: Bench) -> Figures:
    """Rank correlations with a trial's δ1, over random networks inside the budget."""
    draw = partial(sample, Random(0), bench.meter.fits)
    layouts = [draw() for _ in range(RANKED)]
    outcomes = bench.outcomes(layouts)
    columns = {
        name: [bench.meter.costs(layout)[name] for layout in layouts]
        for name in ("parameters", "macs")
    }
    for proxy in get_args(ProxyName):
        columns[proxy] = list(
            map(replace(bench.laboratory(), proxy=proxy, scores={}).score, layouts)
        )
    columns["second_seed"] = [it.delta1 for it in bench.outcomes(layouts[:RETRAINED], True)]
    accuracy = [outcome.delta1 for outcome in outcomes]
    return {
        "spearman": {
            name: round(spearmanr(column, accuracy[: len(column)]).statistic, 2)
            for name, column in columns.items()
        },
        "median_trial_seconds": median(outcome.cpu_seconds for outcome in outcomes),
    }


def tabu(bench: Bench) -> Figures:
    """The supplement's Table 1."""
    plan = {"parents": 1, "iterations": 20, "children": 10, "patience": 20}
    ats, ts = (bench.search(method=method, **plan) for method in ("ats", "ts"))
    return {"ats": ats, "ts": ts, "ratio": round(ts["seconds"] / ats["seconds"], 2)}


def control(bench: Bench) -> Figures:
    """The search as set, against random search for as long, without and with its start."""
    runs = {"search": [bench.search(seed=seed) for seed in SEEDS]}
    start = bench.settings.starting_layout()
    for name, given in {"random": [], "random_and_start": [start] if start else []}.items():
        times = zip(SEEDS, (run["seconds"] for run in runs["search"]), strict=True)
        runs[name] = [bench.random_search(seed, seconds, given) for seed, seconds in times]
    runs["start_alone"] = [bench.search(parents=1, iterations=0)]
    means = {
        name: round(fmean(run["retrained"]["delta1"] for run in each), 4)
        for name, each in runs.items()
    }
    return {**runs, "mean_retrained_delta1": means}


if __name__ == "__main__":
    measurements = {measure.__name__: measure for measure in (proxies, tabu, control)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search", description=__doc__)
    parser.add_argument("names", nargs="+", choices=measurements)
    names, shared = parser.parse_args().names, Bench()
    for name in names:
        print(json.dumps({name: measurements[name](shared)}), flush=True)
