"""Runs one stage, and makes sure that its result comes from what DVC will record for it."""

from __future__ import annotations

import importlib
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from blender_gen.errors import Refusal
from blender_gen.work import work_lock
from pipeline.runtime.cluster import Cluster
from pipeline.runtime.code import digest_stage
from pipeline.runtime.settings import read_params, section

PARAMS, CODE_RECORD = Path("params.yaml"), Path("code.json")
TRAINING_KINDS = ("train", "scale", "distil")


def launch(kind: str, *names: str) -> None:
    code = digest_stage(kind)
    if CODE_RECORD.exists() and json.loads(CODE_RECORD.read_bytes()).get(kind, code) != code:
        raise Refusal(f"{CODE_RECORD}: records another Fathom than this one; run `fathom init .`")
    stage: Any = importlib.import_module(f"pipeline.stages.{kind}")
    arguments = stage.arguments(read_params(PARAMS), *names)
    with work_lock(shared=True):
        if kind in TRAINING_KINDS:
            _train(partial(stage.run, *arguments), arguments[0], [kind, *names])
        else:
            stage.run(*arguments)
    if kind == "check":
        importlib.import_module("pipeline.stages.readiness").require_ready(*arguments)
    # DVC hashes a stage's code and settings after it has run.
    if code != digest_stage(kind) or arguments != stage.arguments(read_params(PARAMS), *names):
        raise Refusal(f"{kind}: its code or settings were edited while it ran; run it again")


def _train(run: Callable[[], None], schedule: Any, command: list[str]) -> None:
    from pipeline.stages.torchrun import run_training

    cluster = section(Cluster, read_params(PARAMS), "cluster")
    try:
        cluster.require_even_shares(schedule.batch, f"{command[-1]}: batch")
    except ValueError as error:
        raise Refusal(f"{PARAMS}: {error}") from None
    run_training(run, cluster, command)
