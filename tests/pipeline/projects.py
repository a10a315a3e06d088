"""Real projects to test in: copies of the checkout, driven through the commands."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from pipeline.project import FIXED_FILES
from pipeline.runtime.code import PACKAGES, SOURCE_ROOT

BIN = Path(sys.executable).parent
SETS = ("synthetic", "clips", "unseen")
SMALL_STAGES = {"search@small", "distil@small", "export@small", "assess@small-unseen"}
EVERY_STAGE = {
    *SMALL_STAGES,
    *(f"{kind}@{name}" for kind in ("render", "pack") for name in SETS),
    *("check", "train@stage1", "train@stage2", "scale", "evaluate@unseen", "metrics", "report"),
}


def environment(tools=BIN):
    variables = {k: v for k, v in os.environ.items() if k != "FATHOM_WORK"}
    variables["PATH"] = f"{tools}{os.pathsep}{variables['PATH']}"
    for role in ("AUTHOR", "COMMITTER"):
        variables |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.com"}
    return variables


def run(folder, *command, tools=BIN, check=True):
    result = subprocess.run(
        command, cwd=folder, env=environment(tools), capture_output=True, text=True
    )
    assert not (check and result.returncode), result.stdout + result.stderr
    return result.stdout + result.stderr


def repro(folder, **options):
    """The stages that ran."""
    return set(re.findall(r"Running stage '(.+)'", run(folder, "dvc", "repro", **options)))


def stale(folder):
    return set(json.loads(run(folder, "dvc", "status", "--json")))


def copy_checkout(folder):
    for name in PACKAGES:
        shutil.copytree(SOURCE_ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("dvc.yaml", "pyproject.toml", "README.md", "LICENSE", "render.py", *FIXED_FILES):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(SOURCE_ROOT / name, folder / name)
    run(folder, "git", "init")
    return folder


def commit(folder):
    run(folder, "git", "add", "--all")
    run(folder, "git", "commit", "--allow-empty", "--message", "Run")


def copy_project(source, folder):
    return Path(shutil.copytree(source, folder, copy_function=_link_large))


def _link_large(source, target):
    (os.link if Path(source).stat().st_size > 1e6 else shutil.copy2)(source, target)
