"""A private clone of the project, in which the experiments run.

Even with --temp or --queue, DVC stashes and resets the workspace for every experiment. A clone
leaves the user's alone, killed or not, and keeps their later edits out of the remaining rows.
It shares the project's cache and work folder, so nothing is rendered or stored twice.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from dvc.config import Config
from dvc.repo import Repo

from blender_gen.errors import Refusal
from pipeline.runtime.code import PACKAGES
from pipeline.stages.launch import PARAMS

_PREFIX = "copy-"


class Failure(Exception):
    """A DVC command failed. The message is its cause, in one line."""


@dataclass(frozen=True)
class Clone:
    project: Path
    folder: Path
    params: bytes  # params.yaml as it was at the start

    def experiment(self, name: str, arguments: list[str], log: Path) -> None:
        """Runs it, and hands it to the project, whose `dvc exp show` then lists it."""
        (self.folder / PARAMS).write_bytes(self.params)
        self.dvc(["exp", "run", "--name", name, *arguments], log)
        reference = _git(self.folder, "for-each-ref", "--format=%(refname)", f"refs/exps/**/{name}")
        refspec = f"+{reference.strip()}:{reference.strip()}"
        _git(self.project, "fetch", "--no-write-fetch-head", str(self.folder), refspec)

    def dvc(self, arguments: list[str], log: Path) -> None:
        """Progress bars go to the terminal, and everything to `log`."""
        environment = {
            **os.environ,
            "FATHOM_PROJECT": str(self.project),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PYTHONIOENCODING": "utf-8",
            "DVC_EXP_AUTO_PUSH": "false",
        }
        process = subprocess.Popen(
            [sys.executable, "-m", "dvc", *arguments],
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        with process, log.open("w", encoding="utf-8", buffering=1) as file:
            for line in process.stdout or ():
                file.write(line)
                if "%|" in line and " 0%|" not in line:
                    print(f"  {line.strip()}", file=sys.stderr)
        if process.returncode:
            raise Failure(_cause(log.read_text(encoding="utf-8")))


@contextmanager
def private_clone(project: Path, parent: Path, inputs: Iterable[str]) -> Iterator[Clone]:
    """With the project's uncommitted edits. `inputs` are untracked paths that stages depend on."""
    for left_by_a_kill in parent.glob(f"{_PREFIX}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "project")
        _clone_files(project, folder, inputs)
        with Repo(str(project)) as repo, Config(str(folder / ".dvc")).edit("local") as local:
            local["cache"] = {**repo.config["cache"], "dir": repo.cache.local_cache_dir}
            local["core"]["site_cache_dir"] = str(Path(scratch, "hashes"))
        yield Clone(project, folder, (folder / PARAMS).read_bytes())


def _clone_files(project: Path, folder: Path, inputs: Iterable[str]) -> None:
    if not _git(project, "rev-list", "--max-count=1", "--all"):
        raise Refusal(f"{project}: has no commit, which DVC's experiments need; make one")
    identity = ("--config=user.name=fathom ablate", "--config=user.email=fathom@localhost")
    _git(project, "clone", "--shared", "--no-checkout", *identity, ".", str(folder))
    _git(folder, "reset")
    tracked = _git(project, "ls-files", "-z").split("\0")[:-1]
    for name in {*tracked, *PACKAGES, "dvc.lock", *_relative(inputs)}:
        source, target = project / name, folder / name
        if source.is_dir() and name not in tracked:
            shutil.copytree(source, target, dirs_exist_ok=True)
        elif source.is_file() and not name.startswith("reports/"):  # those are not a row's scores
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)
    _git(folder, "add", "--update")


def _relative(inputs: Iterable[str]) -> Iterator[str]:
    """Absolute paths mean the same in the clone, and need no copy."""
    for name in inputs:
        if not Path(name).is_absolute():
            if ".." in Path(name).parts:
                raise Refusal(f"{PARAMS}: {name} leads out of the project; give its absolute path")
            yield name


def _git(folder: Path, *arguments: str) -> str:
    result = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    if result.returncode:
        cause = os.fsdecode(result.stderr).strip().partition("\n")[0]
        raise Refusal(f"{folder}: git {arguments[0]} failed ({cause}); check the repository")
    return os.fsdecode(result.stdout)


def _cause(log: str) -> str:
    """The stage's own refusal or exception if there is one, else DVC's error."""
    for pattern in (r"\berror: (.+)", r"^([\w.]*Error: .+)", r"^ERROR: (.+)"):
        if found := re.findall(pattern, log, re.MULTILINE):
            return found[-1]
    return "it was stopped"
