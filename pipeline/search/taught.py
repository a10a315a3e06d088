"""Where the video lies once the teacher has labelled it."""

from __future__ import annotations

from pathlib import Path

from blender_gen.work import work_folder
from pipeline.data.packed import PackedSet
from pipeline.models.card import digest_model
from pipeline.runtime.code import source_files
from pipeline.runtime.files import digest_files, digest_values
from pipeline.search.course import Lessons

TEACHER = Path("models/metric")
DATA = Path("data")


def taught_folder(lessons: Lessons, teacher: Path = TEACHER, data: Path = DATA) -> Path:
    """It holds frames of the user's video, so it stays in the work folder and out of DVC."""
    code = digest_files(source_files("pipeline.search.teacher"))
    video = PackedSet(data / lessons.video).digest
    key = digest_values(digest_model(teacher), video, lessons.video_frames, code)
    return work_folder() / "taught" / key
