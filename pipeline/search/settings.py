"""The `search` section of params.yaml."""

from __future__ import annotations

from typing import Literal

from pydantic import PositiveInt

from pipeline.models.layout import Layout
from pipeline.runtime.settings import NO_FILE, user_file
from pipeline.search.budget import Budget, Meter
from pipeline.search.lessons import Share
from pipeline.search.methods import Plan
from pipeline.search.proxies import ProxyName
from pipeline.search.space import Bundled, bundled_file, read_layout
from pipeline.search.trial import TrialCourse


class Search(Plan):
    start: Bundled | Literal["none"] = "compact"
    """The first parent: compact, lidnas-n, lidnas-k, lidnas-s, or none for a random one."""
    start_file: str = NO_FILE
    """A layout file of your own, in place of `start`."""
    proxy: ProxyName = "naswot"
    """The score without training: naswot (the paper's), swap or probe."""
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
