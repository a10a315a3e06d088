"""A new git and DVC project that uses the installed package."""

from __future__ import annotations

import subprocess
from functools import partial
from pathlib import Path

from blender_gen.errors import Refusal
from pipeline.deps import coded_stages, data_deps, graph_yaml
from pipeline.profiles import build_profile
from pipeline.profiles.params_file import write_params
from pipeline.runtime.code import SOURCE_ROOT, digest_stage
from pipeline.runtime.files import write_json
from pipeline.stages.launch import CODE_RECORD, PARAMS

# Written directly, since `dvc init` reports its use before it can be told not to.
FIXED_FILES = {
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n"
    '[cache]\n    type = "reflink,hardlink,copy"\n',
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    ".gitattributes": "* text=auto eol=lf\n",  # DVC would take CRLF for an edit
    ".dvcignore": "__pycache__\n/.venv\n/work\n",
    ".gitignore": "/.venv/\n/work/\n/datasets/\n/renders/\n/manifests/\n/dvc_plots/\n/models/\n"
    "/data/*\n!/data/none\n/reports/*\n!/reports/metrics.json\n",
    "data/none": "A stage whose source is `none` depends on this file, as DVC needs a path.\n",
}


def init_project(folder: Path) -> None:
    """In an existing project, renew only what follows the installed code."""
    if (folder / CODE_RECORD).exists() and (folder / ".dvc").is_dir():
        _record_code(folder)
        return
    if folder.exists() and (
        folder.is_file() or {p.name for p in folder.iterdir()} - {".venv", ".git"}
    ):
        raise Refusal(f"{folder}: is not empty; name a new folder")
    for name, content in FIXED_FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, newline="\n")
    write_params(folder / PARAMS, "demo", build_profile("demo"))
    _record_code(folder)
    _commit(folder)


def _record_code(folder: Path) -> None:
    """Write the graph with a digest of the installed code in place of its source files."""
    yaml = graph_yaml()
    packaged = SOURCE_ROOT / "pipeline/dvc.yaml"  # a checkout has it at the top instead
    graph = yaml.load(packaged if packaged.exists() else SOURCE_ROOT / "dvc.yaml")
    stages = coded_stages(graph)
    for kind, stage in stages:
        stage["deps"] = data_deps(stage)
        stage["params"] = [*stage.get("params", []), {str(CODE_RECORD): [kind]}]
    write_json(folder / CODE_RECORD, {kind: digest_stage(kind) for kind, _ in stages})
    if (folder / "dvc.yaml").exists() and yaml.load(folder / "dvc.yaml") != graph:
        (folder / "dvc.yaml").replace(_unused_name(folder / "dvc.yaml"))
    yaml.dump(graph, folder / "dvc.yaml")


def _unused_name(path: Path) -> Path:
    number = 1
    while (backup := path.with_name(f"{path.name}.old{number}")).exists():
        number += 1
    print(f"{path} differs from this version's; the old one is kept as {backup.name}")
    return backup


def _commit(folder: Path) -> None:
    """`dvc exp run` needs a first commit."""
    try:
        git = partial(subprocess.run, cwd=folder, check=True, capture_output=True, text=True)
        git(["git", "init"])
        git(["git", "add", "--all"])
        git(["git", "commit", "--message", "Start a Fathom project"])
    except FileNotFoundError:
        raise Refusal(
            "git: is not installed; install it and run `git init` in the project"
        ) from None
    except subprocess.CalledProcessError as error:
        cause = error.stderr.strip().rpartition("\n")[2]
        print(f"Nothing is committed yet ({cause}). Commit before `dvc exp run`.")
