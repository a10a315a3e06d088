"""Filling in the pages' templates. Every value is escaped, so users' names stay text."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pipeline.report.pictures import ERROR_LIMIT, depth_ramp_uri, error_ramp_uri
from pipeline.runtime.files import atomic

REPORT, ABLATION = "index.html", "ablation/index.html"
_ABLATION_SECTION = re.compile(r'<section id="ablation">.*?</section>', re.DOTALL)


def write_report(reports: Path, **content: Any) -> Path:
    page = _rendered("report.html", content)
    _write(reports / REPORT, _with_ablation(page, reports))
    return reports / REPORT


def write_ablation(reports: Path, **content: Any) -> Path:
    """A page of its own, which is also put into the report if there is one."""
    _write(reports / ABLATION, _rendered("ablation.html", content))
    if (reports / REPORT).exists():
        _write(reports / REPORT, _with_ablation(_read(reports / REPORT), reports))
    return reports / ABLATION


def _with_ablation(page: str, reports: Path) -> str:
    if not (reports / ABLATION).exists():
        return page
    section = _ABLATION_SECTION.search(_read(reports / ABLATION))
    return _ABLATION_SECTION.sub(lambda _: section[0], page) if section else page


def _rendered(template: str, content: dict[str, Any]) -> str:
    templates = Environment(
        loader=PackageLoader("pipeline.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    ramps = {"depth": depth_ramp_uri(), "error": error_ramp_uri()}
    templates.globals.update(ramps=ramps, error_limit=ERROR_LIMIT)
    return templates.get_template(template).render(content)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _write(path: Path, page: str) -> None:
    with atomic(path) as scratch:
        # A file's name may hold bytes that are not text.
        scratch.write_text(page, encoding="utf-8", errors="replace", newline="\n")
