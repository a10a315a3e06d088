"""The `search` section of params.yaml."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from pipeline.models.layout import Layout
from pipeline.runtime.settings import NO_FILE, Settings, Size, user_file
from pipeline.search.budget import Budget, Meter
from pipeline.search.course import Course, Share
from pipeline.search.space import Bundled, bundled_file, read_layout

ProxyName = Literal["naswot", "contrast", "swap", "probe"]


class Plan(Settings):
    method: Literal["ats", "ts", "random"] = "ats"
    """ats trains the most promising child, ts every child, random as many networks as ats."""
    candidates: NonNegativeInt = 30
    """Random networks that are scored, to find parents among."""
    parents: PositiveInt = 2
    """The starting network is one of them."""
    iterations: NonNegativeInt = 10
    children: PositiveInt = 10
    """Of each parent, in each iteration."""
    patience: PositiveInt = 6
    """A parent's line ends after this many iterations without gain."""
    seed: NonNegativeInt = 0

    @property
    def most_trials(self) -> int:
        each = self.children if self.method == "ts" else 1
        return self.parents * (1 + self.iterations * each)


class TrialCourse(Course):
    steps: PositiveInt = 80
    size: Size = (96, 96)
    """Of a trial's pictures."""
    pictures: Annotated[int, Field(ge=16)] = 384
    """They are made once, and held in memory."""
    augmented: bool = False
    """For long trials. In a short one it only adds noise, which hides how networks differ."""


class Search(Plan):
    start: Bundled | Literal["none"] = "compact"
    """The first parent: compact, lidnas-n, lidnas-k, lidnas-s, or none for a random one."""
    start_file: str = NO_FILE
    """A layout file of your own, in place of `start`."""
    proxy: ProxyName = "contrast"
    """The score without training: naswot (the paper's), contrast, swap or probe."""
    alpha: Share = 0.6
    """The weight of accuracy in a grade; the rest is for keeping to the budget."""
    alpha_grid: tuple[Share, ...] = ()
    """Values to try in place of alpha, each in a search on a quarter of the frames."""
    budget: Budget = Budget()
    trial: TrialCourse = TrialCourse()
    finalists: PositiveInt = 3
    """The best networks, and always the starting one, meet in a longer trial. 1 skips it."""
    final: TrialCourse = TrialCourse(seed=1)

    def starting_layout(self) -> Layout | None:
        if self.start_file != NO_FILE:
            return read_layout(user_file(self.start_file))
        return None if self.start == "none" else read_layout(bundled_file(self.start))

    def refuse_impossible_budget(self, size: tuple[int, int]) -> None:
        meter, start = Meter(self.budget, size), self.starting_layout()
        meter.refuse_if_over()
        if start and self.most_trials == 1 and self.method != "random":
            meter.refuse_if_over(start, "the only one tried")
