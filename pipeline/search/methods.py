"""Tabu search, assisted tabu search, and random search as the control.

Each takes the same arguments, and leaves what it trained in the laboratory's results.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import partial
from itertools import islice
from operator import attrgetter
from random import Random

from pipeline.models.layout import Layout
from pipeline.search.laboratory import Laboratory, Result
from pipeline.search.settings import Plan
from pipeline.search.space import mutate, sample

TRIES = 20  # for each new layout wanted; a small neighbourhood can run out
by_grade = attrgetter("grade")


def _distinct(draw: Callable[[], Layout], count: int, tabu: Container[Layout]) -> list[Layout]:
    found: dict[Layout, None] = {}
    for layout in islice(iter(draw, None), TRIES * count):
        if layout not in tabu:
            found[layout] = None
        if len(found) == count:
            break
    return list(found)


def _first_parents(lab: Laboratory, plan: Plan, start: Layout | None, rng: Random) -> list[Result]:
    parents = [start] if start else []
    if wanted := plan.parents - len(parents):
        draw = partial(sample, rng, lab.meter.fits)
        drawn = _distinct(draw, max(plan.candidates, wanted), parents)
        parents += sorted(drawn, key=lab.score, reverse=True)[:wanted]
    return lab.train(dict.fromkeys(parents), iteration=0)


class _Line:
    """A parent and those that succeed it."""

    def __init__(self, first: Result) -> None:
        self.parent, self.best_grade, self.idle = first, first.grade, 0

    def move_to(self, result: Result) -> None:
        self.idle = 0 if result.grade > self.best_grade else self.idle + 1
        self.parent, self.best_grade = result, max(self.best_grade, result.grade)


def _tabu(assisted: bool, lab: Laboratory, plan: Plan, start: Layout | None) -> None:
    """All that has been trained is tabu, so no move can be reversed."""
    rng = Random(plan.seed)
    lines = list(map(_Line, _first_parents(lab, plan, start, rng)))
    for iteration in range(1, plan.iterations + 1):
        lines = [line for line in lines if line.idle < plan.patience]
        broods: list[list[Layout]] = []
        parents: dict[Layout, Layout | None] = {}
        for line in lines:
            parent = line.parent.layout
            brood = _distinct(partial(mutate, parent, rng), plan.children, lab.results)
            if assisted:
                brood = sorted(brood, key=partial(lab.promise, parent=parent))[-1:]
            broods.append(brood)
            parents |= dict.fromkeys(brood, parent)
        lab.train(parents, iteration)
        for line, brood in zip(lines, broods, strict=True):
            options = [lab.results[child] for child in brood]
            # The best of a whole brood is worth a step down. One child that a proxy chose is not.
            stays = assisted or not options
            line.move_to(max([line.parent, *options] if stays else options, key=by_grade))


def random_search(lab: Laboratory, plan: Plan, start: Layout | None) -> None:
    """It ignores `start`, since a control that began there would hardly be random."""
    draw = partial(sample, Random(plan.seed), lab.meter.fits)
    lab.train(dict.fromkeys(_distinct(draw, plan.most_trials, ())), iteration=0)


METHODS: dict[str, Callable[[Laboratory, Plan, Layout | None], None]] = {
    "ats": partial(_tabu, True),
    "ts": partial(_tabu, False),
    "random": random_search,
}
