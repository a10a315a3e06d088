"""Writes the small model as ONNX files, in fp32 and in int8."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from pipeline.data.packed import PackedSet
from pipeline.inference.export import CALIBRATION_PICTURES, export_model
from pipeline.runtime.settings import Params, section, source_folders
from pipeline.search.course import Lessons


def arguments(params: Params) -> tuple[Path, tuple[Path, ...], Path]:
    lessons = section(Lessons, params, "lessons")
    sources = source_folders(lessons.video, lessons.labelled, lessons.mixed_in)
    return Path("models/small"), sources, Path("models/onnx")


def run(model_dir: Path, source_dirs: tuple[Path, ...], out_dir: Path) -> None:
    """The int8 ranges come from training pictures, as many of each source."""
    each = CALIBRATION_PICTURES // len(source_dirs)
    pictures = (
        source.frame(index).image
        for source in map(PackedSet, source_dirs)
        for index in np.linspace(0, source.count - 1, min(each, source.count), dtype=int).tolist()
    )
    export_model(model_dir, out_dir / "small.onnx")
    export_model(model_dir, out_dir / "small-int8.onnx", int8=True, calibration=pictures)
