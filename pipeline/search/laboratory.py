"""What every search method works with: scores, trials, grades, and the record of them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from pipeline.models.layout import Layout
from pipeline.search.budget import Costs, Meter
from pipeline.search.journal import Journal
from pipeline.search.proxies import PICTURES, PROXIES
from pipeline.search.settings import ProxyName
from pipeline.search.student import new_student
from pipeline.search.trial import Outcome, Trial

Runner = Callable[[Trial, Sequence[Layout]], Iterable[tuple[Layout, Outcome]]]


@dataclass(frozen=True)
class Result:
    layout: Layout
    costs: Costs
    outcome: Outcome
    grade: float
    fits: bool
    iteration: int
    parent: Layout | None


@dataclass
class Laboratory:
    trial: Trial
    runner: Runner
    meter: Meter
    alpha: float
    proxy: ProxyName
    on_trials: Callable[[int], object] = lambda _: None  # told how many more have ended
    results: dict[Layout, Result] = field(default_factory=dict)  # in the order of asking
    scores: dict[Layout, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.journal = Journal(self.trial)

    def score(self, layout: Layout) -> float:
        if layout not in self.scores:
            model = new_student(layout, self.trial.architecture, self.trial.course.seed)
            batch = self.trial.training.take(slice(PICTURES))
            self.scores[layout] = float(f"{PROXIES[self.proxy](model, batch):.6g}")
        return self.scores[layout]

    def promise(self, child: Layout, parent: Layout) -> float:
        """The grade, with the ratio of the scores in place of accuracy."""
        ratio = self.score(child) / self.score(parent)
        return self.meter.budget.grade(ratio, self.meter.costs(child), self.alpha)

    def train(self, parents: dict[Layout, Layout | None], iteration: int) -> list[Result]:
        """Trains the keys side by side, but for those that the journal knows."""
        asked = [layout for layout in parents if layout not in self.results]
        # Latency is measured first, while no trial is running.
        costs = {layout: self.meter.costs(layout, measure=True) for layout in asked}
        untried = [layout for layout in asked if layout.name not in self.journal.outcomes]
        self.on_trials(len(asked) - len(untried))
        for layout, outcome in self.runner(self.trial, untried):
            self.journal.add(layout, outcome)
            self.on_trials(1)
        for layout, cost in costs.items():
            outcome, budget = self.journal.outcomes[layout.name], self.meter.budget
            grade = 0.0 if outcome.failure else budget.grade(outcome.delta1, cost, self.alpha)
            fits = budget.slack(cost) == 1
            self.results[layout] = Result(
                layout, cost, outcome, grade, fits, iteration, parents[layout]
            )
            if outcome.failure:
                remedy = f"delete {self.journal.path} to try it again"
                print(f"Trial {layout.name} failed ({outcome.failure}); {remedy}", file=sys.stderr)
        return [self.results[layout] for layout in parents]

    @property
    def ranking(self) -> list[Result]:
        """The networks inside every budget, the most accurate first."""
        eligible = [r for r in self.results.values() if r.fits and not r.outcome.failure]
        return sorted(eligible, key=lambda result: -result.outcome.delta1)

    @property
    def winner(self) -> Result | None:
        return next(iter(self.ranking), None)

    def finalists(self, count: int, start: Layout | None) -> list[Layout]:
        """Short trials flatter shallow networks, so the starting one keeps its place."""
        ranked = [result.layout for result in self.ranking]
        return sorted(ranked, key=lambda layout: count > 1 and layout != start)[:count]
