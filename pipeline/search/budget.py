"""The limits that a searched network has to keep, and the grade that weighs them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator, PositiveFloat, PositiveInt

from blender_gen.errors import Refusal
from pipeline.models.layout import Layout
from pipeline.runtime.settings import NO_FILE, Settings, user_file
from pipeline.search.costs import count_macs, count_parameters
from pipeline.search.space import SMALLEST

Costs = dict[str, float]  # by the names of the budget's limits
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}


def _expand(value: object) -> object:
    if isinstance(value, str) and (multiple := _MULTIPLES.get(value.strip()[-1:])):
        return round(float(value.strip()[:-1]) * multiple)
    return value


Count = Annotated[PositiveInt, BeforeValidator(_expand)]


class Budget(Settings):
    parameters: Count | None = None
    """The most parameters, such as 2M. null is no limit."""
    macs: Count | None = None
    """The most multiply-adds for a picture of the small model's size."""
    latency_ms: PositiveFloat | None = None
    """The longest time for that picture in ONNX Runtime, on one thread."""
    latency_table: str = NO_FILE
    """Times from another device, such as the phone. With data/none they are measured here."""

    @property
    def limits(self) -> Costs:
        return self.model_dump(exclude={"latency_table"}, exclude_none=True)

    def slack(self, costs: Costs) -> float:
        """(budget / cost)^r for the tightest limit, with r = 0 inside it and 1 outside."""
        return min([1.0, *(limit / costs[name] for name, limit in self.limits.items())])

    def grade(self, accuracy: float, costs: Costs, alpha: float) -> float:
        return alpha * accuracy + (1 - alpha) * self.slack(costs)


@dataclass
class Meter:
    """Costs layouts at one picture size."""

    budget: Budget
    size: tuple[int, int]

    def __post_init__(self) -> None:
        table = self.budget.latency_table
        given = None if table == NO_FILE else user_file(table)
        self.latency = None
        if self.budget.latency_ms:
            from pipeline.search.latency import LatencyTable  # late, since it loads torch

            self.latency = LatencyTable(self.size, given)

    def costs(self, layout: Layout, measure: bool = False) -> Costs:
        """Measuring latency takes seconds, so what may never be trained gets an estimate."""
        costs: Costs = {
            "parameters": count_parameters(layout),
            "macs": count_macs(layout, self.size),
        }
        if self.latency:
            time = self.latency.measured if measure else self.latency.estimated
            costs["latency_ms"] = time(layout)
        return costs

    def fits(self, layout: Layout) -> bool:
        return self.budget.slack(self.costs(layout)) == 1

    def refuse_if_over(self, layout: Layout = SMALLEST, called: str = "the smallest one") -> None:
        costs = self.costs(layout, measure=True)
        for name, limit in self.budget.limits.items():
            if costs[name] > limit:
                cause = f"no network can meet {limit:,}, since {called} needs {costs[name]:,}"
                raise Refusal(f"params.yaml: search.budget.{name}: {cause}; raise it")
