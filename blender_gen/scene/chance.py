"""Drawing at random from lists, odds and ranges."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")
Range = tuple[float, float]


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[rng.integers(len(options))]


def pick_weighted(rng: Generator, weights: Mapping[T, float]) -> T:
    total = sum(weights.values())
    return list(weights)[rng.choice(len(weights), p=[share / total for share in weights.values()])]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()
