"""Runs the rows that have no result yet, and writes the tables."""

from __future__ import annotations

import sys
from pathlib import Path

from blender_gen.errors import Refusal
from blender_gen.work import file_lock, work_folder, work_lock
from pipeline.ablation.clone import Clone, Failure, private_clone
from pipeline.ablation.plan import Plan
from pipeline.ablation.results import Results, read_result, render_inputs
from pipeline.ablation.rows import ROWS, Row, Run
from pipeline.ablation.table import Line, print_tables, write_tables


def run_rows(plan: Plan, runs: list[Run]) -> None:
    folder = work_folder() / "ablation"
    busy = f"{folder}: another `fathom ablate` is using it; wait for its end"
    with file_lock(folder / "lock", shared=False, busy=busy), work_lock(shared=True):
        _run_and_tabulate(plan, runs, Results(folder, plan))


def _run_and_tabulate(plan: Plan, runs: list[Run], results: Results) -> None:
    skipped = {row: f"skipped: {why}" for row in ROWS if (why := plan.obstacle(row))}
    done = {(row, result.seed) for row in ROWS for result in results.of(row)}
    pending = [run for run in runs if run[0] not in skipped and run not in done]
    failed = _run_all(plan, pending, results) if pending else {}
    lines = [Line(row, results.of(row), failed.get(row) or skipped.get(row)) for row in ROWS]
    lines = [line for line in lines if line.results or line.trouble]
    page = write_tables(lines, plan.settings, Path("reports"))
    print_tables(lines, plan.settings.tests)
    print(f"Each row's depth is in {page}")
    if failed:
        names = ", ".join(row.name for row in failed)
        raise Refusal(f"{names}: failed; see the logs in {results.folder}, then run this again")


def _run_all(plan: Plan, runs: list[Run], results: Results) -> dict[Row, str]:
    """Returns how rows failed."""
    failed = {}
    with private_clone(Path.cwd(), results.folder.parent, render_inputs(plan.settings)) as clone:
        _prepare_data(clone, plan, results.folder / "data.log")
        for number, (row, seed) in enumerate(runs, start=1):
            print(f"[{number}/{len(runs)}] {row.name}, seed {seed}", file=sys.stderr)
            try:
                _run(clone, plan, row, seed, results)
            except Failure as failure:
                failed[row] = f"seed {seed} failed: {failure}"
                print(f"  {failed[row]}", file=sys.stderr)
    return failed


def _prepare_data(clone: Clone, plan: Plan, log: Path) -> None:
    """Once for all rows, which then need not scan it again."""
    print("Preparing the data", file=sys.stderr)
    try:
        clone.dvc(["repro", "check", *plan.data_stages()], log)
    except Failure as failure:
        raise Refusal(f"{failure} (the full log is {log})") from None


def _run(clone: Clone, plan: Plan, row: Row, seed: int, results: Results) -> None:
    # The key keeps it from replacing the same row of an ablation with other settings.
    name = f"{row.name}-seed{seed}-{results.key[:4]}"
    arguments = ["--single-item", *plan.row_stages(row), *plan.options(row, seed)]
    clone.experiment(name, arguments, results.folder / f"{row.name}.{seed}.log")
    results.add(row, read_result(clone.folder, plan.settings.tests, seed, name))
