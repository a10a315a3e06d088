"""`fathom ablate`."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Sequence

from pipeline.ablation.plan import TARGET, Plan
from pipeline.ablation.rows import Run, choose_rows
from pipeline.runtime.settings import parse, read_params
from pipeline.stages import check
from pipeline.stages.launch import PARAMS


def ablate(names: Sequence[str], seeds: int, commands: bool) -> None:
    """Runs the named rows, or all, with that many seeds. With `commands`, only says how."""
    rows = choose_rows(names)
    params = read_params(PARAMS)
    plan = Plan(params, parse(check.AllSettings, params))
    runs = [(row, seed) for seed in range(seeds) for row in rows]
    if commands:
        _print_commands(plan, runs)
        return
    check.run(plan.settings)
    from pipeline.ablation.running import run_rows  # late, since it loads torch and DVC

    run_rows(plan, runs)


def _print_commands(plan: Plan, runs: list[Run]) -> None:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    for row, seed in runs:
        if obstacle := plan.obstacle(row):
            print(f"# {row.name}: skipped: {obstacle}")
        else:
            print(f"# {row.name}, seed {seed}")
            print(join(["dvc", "exp", "run", TARGET, *plan.options(row, seed)]))
