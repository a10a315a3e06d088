"""Latency in ONNX Runtime, as a stored table of whole networks.

`python -m pipeline.search.latency DIR` writes the table's sample networks, to time on a phone.
"""

from __future__ import annotations

import argparse
import csv
import math
import platform
import sys
import timeit
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from random import Random

import numpy as np
import onnx
import onnxruntime
import torch
from scipy.optimize import nnls

from blender_gen.errors import Refusal
from blender_gen.work import work_folder
from pipeline.inference.onnx_graph import open_session, trace
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.layout import Layout
from pipeline.runtime.files import atomic, digest_values
from pipeline.runtime.progress import progress
from pipeline.runtime.settings import read_params, section
from pipeline.search import space
from pipeline.search.costs import convolutions, count_macs
from pipeline.search.course import Lessons

SAMPLES, RUNS = 16, 20
SAMPLE_MACS = 8000  # for each pixel, at most


def plain_graph(model: DepthModel, size: tuple[int, int]) -> onnx.ModelProto:
    """The network alone, without the preprocessing, which is the same for all."""
    return trace(model, {"image": torch.zeros(1, 3, size[1], size[0])})


def milliseconds(graph: onnx.ModelProto) -> float:
    """On one thread. The fastest run is the one that other programs disturbed least."""
    session = open_session(graph, threads=1)
    feed = {"image": np.random.default_rng(0).random(session.get_inputs()[0].shape, np.float32)}
    return round(
        1000 * min(timeit.repeat(lambda: session.run(None, feed), number=1, repeat=RUNS)), 3
    )


def _graph(layout: Layout, size: tuple[int, int]) -> onnx.ModelProto:
    card = Card(architecture=Architecture(encoder="searched"), layout=layout)
    return plain_graph(DepthModel(card), size)


@cache
def sample_layouts() -> list[Layout]:
    def fits(layout: Layout) -> bool:
        return count_macs(layout, (256, 256)) < SAMPLE_MACS * 256**2

    rng, compact = Random(0), space.read_layout(space.bundled_file("compact"))
    return [space.SMALLEST, compact, *(space.sample(rng, fits) for _ in range(SAMPLES - 2))]


class LatencyTable:
    """This machine's, which grows as it is asked, or a `given` one from another device."""

    def __init__(self, size: tuple[int, int], given: Path | None = None) -> None:
        machine = digest_values(platform.node(), platform.machine(), onnxruntime.__version__)
        self.size, self.given = size, given
        self.path = given or work_folder() / "latency" / f"{machine}.csv"
        self.rows = _read_table(self.path) if given or self.path.exists() else {}

    def key(self, layout: Layout) -> str:
        return f"{layout.name}-{self.size[0]}x{self.size[1]}"

    def measured(self, layout: Layout) -> float:
        """Call it while nothing trains. A given table estimates the networks that it lacks."""
        key = self.key(layout)
        if key not in self.rows and self.given:
            return self.estimated(layout)
        if key not in self.rows:
            self.rows[key] = milliseconds(_graph(layout, self.size))
            _write_table(self.rows, self.path)
        return self.rows[key]

    def estimated(self, layout: Layout) -> float:
        """From the samples alone, so that it stays the same as the table grows."""
        return round(float(self._work(layout) @ self._rates), 3)

    @cached_property
    def _rates(self) -> np.ndarray:
        samples = sample_layouts()
        missing = [key for key in map(self.key, samples) if key not in self.rows]
        if missing and self.given:
            remedy = "time the files that `python -m pipeline.search.latency DIR` writes"
            raise Refusal(f"{self.given}: has no row for {missing[0]}; {remedy}")
        timing = progress("Timing sample networks", samples, unit="network", disable=not missing)
        relative = np.array([self._work(layout) / self.measured(layout) for layout in timing])
        return nnls(relative, np.ones(len(samples)))[0]

    def _work(self, layout: Layout) -> np.ndarray:
        """The kinds of work that run at different rates, in millions, and the fixed part."""
        convs = list(convolutions(layout, self.size))
        dense = sum(conv.macs for conv in convs if not conv.depthwise)
        depthwise = sum(conv.macs for conv in convs if conv.depthwise)
        values = [conv.cells * (conv.inputs + conv.outputs) for conv in convs]
        ragged = sum(conv.macs for conv in convs if conv.inputs % 16 or conv.outputs % 16)
        return np.array([dense, depthwise, sum(values), ragged, 1e6]) / 1e6


def _read_table(path: Path) -> dict[str, float]:
    form = "write a header `network,ms`, then each file's name and its milliseconds"
    try:
        lines = path.read_text(encoding="utf-8-sig").strip().splitlines()
        # Spreadsheets that write a decimal comma part their columns with semicolons.
        _, *rows = csv.reader(lines, delimiter=";" if ";" in lines[0] else ",")
        table = {
            name.strip().removesuffix(".onnx"): float(ms.replace(",", "."))
            for name, ms, *_ in filter(any, rows)
        }
    except (OSError, ValueError, IndexError, csv.Error):
        raise Refusal(f"{path}: is missing or is not a latency table; {form}") from None
    if faulty := [name for name, ms in table.items() if not 0 < ms < math.inf]:
        raise Refusal(f"{path}: {faulty[0]} has no positive time; {form}")
    return table


def _write_table(rows: Mapping[str, float | str], path: Path) -> None:
    with atomic(path) as scratch, scratch.open("w", newline="") as file:
        csv.writer(file).writerows([("network", "ms"), *rows.items()])


def write_samples(folder: Path, size: tuple[int, int]) -> None:
    """The sample networks as ONNX files, and a table with their times left to fill in."""
    if (folder / "latency.csv").exists():
        raise Refusal(f"{folder}: already holds a latency.csv; name another folder")
    table = LatencyTable(size)
    folder.mkdir(parents=True, exist_ok=True)
    for layout in progress("Writing sample networks", sample_layouts(), unit="network"):
        onnx.save(_graph(layout, size), folder / f"{table.key(layout)}.onnx")
    _write_table(dict.fromkeys(map(table.key, sample_layouts()), ""), folder / "latency.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m pipeline.search.latency", description=__doc__)
    parser.add_argument("folder", type=Path)
    out = parser.parse_args().folder
    try:
        params = read_params(Path("params.yaml"))
        network = section(Architecture, params, "network")
        write_samples(out, section(Lessons, params, "lessons").architecture(network).size)
    except Refusal as refusal:
        sys.exit(f"error: {refusal}")
