"""`python -m pipeline.deps`: rewrites each stage's source files in dvc.yaml from its imports."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipeline.runtime.code import PACKAGES, SOURCE_ROOT, stage_files
from pipeline.runtime.files import atomic


def graph_yaml() -> YAML:
    yaml = YAML()
    yaml.indent(sequence=4, offset=2)
    yaml.width, yaml.preserve_quotes = 200, True
    return yaml


def coded_stages(graph: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """The stages that depend on source files, each with its kind."""
    stages = (stage.get("do", stage) for stage in graph["stages"].values())
    return [
        (stage["cmd"].split()[3], stage)
        for stage in stages
        if data_deps(stage) != stage.get("deps", [])
    ]


def data_deps(stage: dict[str, Any]) -> list[str]:
    return [path for path in stage.get("deps", []) if path.split("/")[0] not in PACKAGES]


def _code_deps(kind: str) -> list[str]:
    files = [path.relative_to(SOURCE_ROOT).as_posix() for path in stage_files(kind)]
    if kind == "render":
        return ["blender_gen", *(file for file in files if not file.startswith("blender_gen/"))]
    return files


def rewrite(path: Path) -> None:
    yaml = graph_yaml()
    graph = yaml.load(path)
    for kind, stage in coded_stages(graph):
        stage["deps"] = data_deps(stage) + _code_deps(kind)
    with atomic(path) as scratch:
        yaml.dump(graph, scratch)


if __name__ == "__main__":
    rewrite(SOURCE_ROOT / "dvc.yaml")
