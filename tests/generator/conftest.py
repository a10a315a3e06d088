"""Blender only ever runs in child processes here, as in the product."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.data.body_kit import ensure_body_kit

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@pytest.fixture(scope="session", autouse=True)
def body_kit_is_baked():
    ensure_body_kit()


class StandIn:
    """Steers and watches `stand_in.py`."""

    def __init__(self, folder):
        self.folder = folder
        self.plan()

    def plan(self, **faults):
        """Also clears the log."""
        (self.folder / "plan.json").write_text(json.dumps(faults))
        (self.folder / "log").write_text("")

    def log(self):
        lines = (self.folder / "log").read_text().splitlines()
        return [tuple(map(int, line.split())) for line in lines]

    def drawn(self):
        return sorted(index for _, index, _ in self.log())

    def pids(self):
        return {pid for pid, _, _ in self.log()}


@pytest.fixture
def stand_in(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("stand-in")
    program = folder / "blender"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{HERE / "stand_in.py"}" "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("STAND_IN", str(folder))
    monkeypatch.setenv("FATHOM_BLENDER", str(program))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    return StandIn(folder)


@pytest.fixture(scope="session")
def blenders():
    """Commands that run a script in each Blender at hand, the usual one first.

    FATHOM_TEST_PYTHON may name another Python with another `bpy` wheel.
    """
    commands = {}
    if importlib.util.find_spec("bpy"):
        commands["wheel"] = lambda script: [sys.executable, script]
    if program := shutil.which(os.environ.get("FATHOM_BLENDER", "blender")):
        flags = ["--background", "--factory-startup", "--python-exit-code", "1"]
        commands["program"] = lambda script: [program, *flags, "-P", script, "--"]
    if python := os.environ.get("FATHOM_TEST_PYTHON"):
        commands["other wheel"] = lambda script: [python, script]
    return commands


@pytest.fixture(scope="session")
def run_in_blender(blenders):
    def run(script, *arguments, blender="usual"):
        command = blenders.get(next(iter(blenders)) if blender == "usual" else blender)
        if command is None:
            pytest.skip(f"no Blender of the kind '{blender}' here")
        result = subprocess.run(
            [*command(ROOT / script), *arguments], capture_output=True, text=True, timeout=180
        )
        assert result.returncode == 0, result.stderr

    return run
