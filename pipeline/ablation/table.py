"""The rows' scores beside the paper's: for the terminal, as a page and as JSON."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev

from rich import box
from rich.console import Console
from rich.table import Column, Table

from pipeline.ablation.results import Result
from pipeline.ablation.rows import Row
from pipeline.evaluation.score_files import HEADLINES
from pipeline.report.page import write_ablation
from pipeline.runtime.files import write_json
from pipeline.stages.check import AllSettings

LEGEND = (
    "± is the standard deviation over seeds. The paper's figures are for the whole of KITTI. "
    "* marks a row that the paper does not have."
)
_SCALED, _METRES, _BOUNDARY = HEADLINES
COLUMNS = (_SCALED, "Paper, scaled", _METRES, "Paper, metres", _BOUNDARY, "Seeds")


@dataclass(frozen=True)
class Line:
    row: Row
    results: list[Result]
    trouble: str | None  # why it was skipped, or how it failed

    @property
    def title(self) -> str:
        return self.row.title + ("" if self.row.in_paper else " *")

    @property
    def note(self) -> str:
        seeds = ", ".join(str(result.seed) for result in self.results if result.collapsed)
        notes = (seeds and f"collapsed to a constant (seed {seeds})", self.trouble)
        return "; ".join(filter(None, notes))

    def cells(self, test: str) -> list[str]:
        """Under COLUMNS."""
        scaled, metres, boundary = (self._figure(test, *key) for key in HEADLINES.values())
        paper = ["" if f is None else f"{f:.3f}" for f in (self.row.scaled, self.row.metres)]
        return [scaled, paper[0], metres, paper[1], boundary, str(len(self.results))]

    def _figure(self, test: str, kind: str, name: str) -> str:
        scores = (result.scores[test].get(kind, {}) for result in self.results)
        values = [score[name] for score in scores if name in score]
        if not values:
            return ""
        return f"{fmean(values):.3f}" + (f" ± {stdev(values):.3f}" if values[1:] else "")


def print_tables(lines: list[Line], tests: tuple[str, ...]) -> None:
    console = Console(markup=False, highlight=False)
    for test in tests:
        headings, *rows = _filled_columns(lines, test)
        columns = [Column(heading, no_wrap=heading == "Row") for heading in headings]
        table = Table(*columns, title=test, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for line, cells in zip(lines, rows, strict=True):
            table.add_row(cells[0] + (" !" if line.note else ""), *cells[1:])
        console.print(table, "")
    for line in lines:
        if line.note:
            console.print(f"! {line.row.title}: {line.note}", soft_wrap=True)
    console.print(LEGEND)


def write_tables(lines: list[Line], settings: AllSettings, reports: Path) -> Path:
    """Returns the page."""
    write_json(reports / "ablation/results.json", {line.row.name: _record(line) for line in lines})
    tables = {test: _filled_columns(lines, test) for test in settings.tests}
    return write_ablation(reports, lines=lines, tables=tables, settings=settings, legend=LEGEND)


def _filled_columns(lines: list[Line], test: str) -> list[tuple[str, ...]]:
    """The headings and then each line's cells, without the columns that are empty."""
    rows = [("Row", *COLUMNS), *((line.title, *line.cells(test)) for line in lines)]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    return list(zip(*columns, strict=True))


def _record(line: Line) -> dict[str, object]:
    runs = [{k: v for k, v in vars(run).items() if k != "pictures"} for run in line.results]
    paper = {"median_scaled": line.row.scaled, "metres": line.row.metres}
    return {"title": line.row.title, "paper_abs_rel": paper, "note": line.note, "runs": runs}
