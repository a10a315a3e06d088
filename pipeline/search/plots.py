"""A finished search's files, trials.csv and summary.json, as figures."""

from __future__ import annotations

import csv
import json
from pathlib import Path
from typing import BinaryIO

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

TRIALS, SUMMARY = "trials.csv", "summary.json"
COSTS = {"latency_ms": "Latency, ms", "macs": "Multiply-adds", "parameters": "Parameters"}
INSIDE, OUTSIDE, WINNER = "#3b82c4", "#9a9a9a", "#e8590c"


def finished_trials(folder: Path) -> list[dict[str, str]]:
    with (folder / TRIALS).open(newline="", encoding="utf-8") as file:
        return [trial for trial in csv.DictReader(file) if not trial["failure"]]


def _axes(x_label: str) -> tuple[Figure, Axes]:
    figure = Figure((4.4, 3), layout="constrained")
    return figure, figure.add_subplot(xlabel=x_label, ylabel="δ1 of a trial")


def accuracy_against_cost(folder: Path) -> Figure:
    """The cost is the first of latency, MACs and parameters that has a limit."""
    summary = json.loads((folder / SUMMARY).read_bytes())
    trials = finished_trials(folder)
    cost = next((name for name in COSTS if summary["budget"].get(name)), "macs")
    figure, axes = _axes(COSTS[cost])
    groups = {
        "inside the budget": ([t for t in trials if t["fits"] == "True"], INSIDE, "o", 18),
        "outside": ([t for t in trials if t["fits"] != "True"], OUTSIDE, "x", 18),
        "winner": ([t for t in trials if t["name"] == summary["winner"]], WINNER, "*", 140),
    }
    for label, (group, colour, marker, area) in groups.items():
        if group:
            x, y = ([float(trial[column]) for trial in group] for column in (cost, "delta1"))
            axes.scatter(x, y, area, colour, marker=marker, label=label)
    if limit := summary["budget"].get(cost):
        axes.axvline(limit, color=OUTSIDE, linestyle="--", linewidth=1)
    axes.xaxis.set_major_formatter(EngFormatter())
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    return figure


def accuracy_against_alpha(folder: Path) -> Figure:
    summary = json.loads((folder / SUMMARY).read_bytes())
    figure, axes = _axes("α")
    axes.plot(*zip(*summary["alpha_grid"], strict=True), color=INSIDE, marker="o")
    axes.axvline(summary["alpha"], color=WINNER, linestyle="--", linewidth=1)
    return figure


def save_figure(figure: Figure, file: Path | BinaryIO) -> None:
    """As SVG, without the date and the random ids, which would make every run's file a new one."""
    with rc_context({"svg.hashsalt": "fathom"}):
        figure.savefig(file, format="svg", metadata={"Date": None})
