"""Which of Fathom's source files a module can run."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pipeline.runtime.files import digest_files

SOURCE_ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("pipeline", "blender_gen")


def source_files(*modules: str) -> list[Path]:
    """The modules' files, and all that they import, however indirectly."""
    found: set[Path] = set()
    pending = list(modules)
    while pending:
        name = pending.pop()
        path = SOURCE_ROOT / f"{name.replace('.', '/')}.py"
        if name.split(".")[0] in PACKAGES and path not in found and path.is_file():
            found.add(path)
            pending += _imported_by(path, path.read_bytes())
    return sorted(found)


@cache
def _imported_by(path: Path, source: bytes) -> tuple[str, ...]:
    """Kept, since the stages share most of their files, and parsing them takes the time."""
    return tuple(_imports(ast.parse(source, path)))


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def stage_files(kind: str) -> list[Path]:
    """The code of one kind of DVC stage."""
    files = source_files(f"pipeline.stages.{kind}")
    if kind == "render":  # Blender's processes import the generator by themselves
        files += (SOURCE_ROOT / "blender_gen").rglob("*.py")
    if kind == "report":
        files += (SOURCE_ROOT / "pipeline/report/templates").iterdir()
    if kind == "search":
        files += (SOURCE_ROOT / "pipeline/search/layouts").glob("*.yaml")
    return sorted(set(files), key=Path.as_posix)  # the same order on every system


def digest_stage(kind: str) -> str:
    return digest_files(stage_files(kind))
