"""Charts as SVG data URIs, in colours that read on a light page and on a dark one."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from pipeline.report.pictures import data_uri
from pipeline.search.plots import save_figure

_INK = "#7b8494"
_STYLE = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), _INK),
    **dict.fromkeys(("axes.edgecolor", "grid.color"), _INK),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
    "axes.grid": True,
    "grid.alpha": 0.2,
    "font.size": 10,
    "lines.linewidth": 1.2,
    "figure.constrained_layout.use": True,
    "svg.fonttype": "none",
    "savefig.transparent": True,
}


def chart_uri(draw: Callable[[], Figure]) -> str:
    content = io.BytesIO()
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        save_figure(draw(), content)
    return data_uri(content.getvalue(), "image/svg+xml")


def loss_curves(path: Path) -> str | None:
    """Every term of a stage's loss. None if the stage took no step."""
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    if not rows:
        return None
    curves = {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}
    return chart_uri(lambda: _draw_curves(curves))


def depth_histogram(depths: np.ndarray) -> str:
    return chart_uri(lambda: _draw_histogram(depths))


def _draw_curves(curves: dict[str, np.ndarray]) -> Figure:
    figure, steps = Figure(figsize=(4.4, 3.3)), curves.pop("step")
    axes = figure.add_subplot(xlabel="Step")
    for name, values in curves.items():
        if (values > 0).any():
            width, marker = 2.4 if name == "total" else 1, "." if len(steps) < 10 else ""
            axes.plot(steps, _smoothed(values), label=name, linewidth=width, marker=marker)
    if len(axes.lines) > 1:  # the terms differ by orders of magnitude
        axes.set_yscale("log", nonpositive="mask")
        axes.set_ylim(bottom=max(axes.get_ylim()[0], axes.get_ylim()[1] / 1000))
        _label_plainly(axes.yaxis, (1, 3))
        figure.legend(
            loc="outside lower center", ncols=3, fontsize=9, handlelength=1, columnspacing=1
        )
    return figure


def _smoothed(values: np.ndarray) -> np.ndarray:
    """A centred mean over about a fifteenth of the run, which narrows towards the ends."""
    count = len(values)
    reaches = (min(count // 30, index, count - 1 - index) for index in range(count))
    return np.array([values[i - reach : i + reach + 1].mean() for i, reach in enumerate(reaches)])


def _draw_histogram(depths: np.ndarray) -> Figure:
    figure = Figure(figsize=(4.4, 1.6))
    axes = figure.add_subplot(xlabel="Depth, m", xscale="log", yticks=[])
    near, far = np.quantile(depths, [0.002, 0.995])
    axes.stairs(*np.histogram(depths, np.geomspace(near / 1.2, far * 1.2, 49)), fill=True)
    axes.spines.left.set_visible(False)
    _label_plainly(axes.xaxis, (1, 2, 5))
    return figure


def _label_plainly(axis: matplotlib.axis.Axis, multiples: tuple[int, ...]) -> None:
    """0.1 and 0.3 on a logarithmic axis, rather than powers of ten."""
    axis.set_major_locator(LogLocator(subs=multiples, numticks=12))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())
