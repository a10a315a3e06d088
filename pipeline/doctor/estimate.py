"""A run's time: each kind of work is timed briefly here, and multiplied by its amount."""

from __future__ import annotations

import math
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from blender_gen.dataset import render_dataset
from blender_gen.pools import chosen_pool, default_workers
from pipeline.data.body_kit import ensure_body_kit
from pipeline.data.packed import INDEX, PackedSet
from pipeline.runtime.gpu import training_hardware
from pipeline.runtime.settings import NO_SOURCE
from pipeline.search.course import Course
from pipeline.search.lessons import Part, Views
from pipeline.search.space import bundled_file, read_layout
from pipeline.search.student import Student, new_student
from pipeline.stages.check import AllSettings
from pipeline.stages.readiness import frames_to_render, trained_stages
from pipeline.stages.rehearsal import made_up_scene, rehearse, step_seconds
from pipeline.stages.render import RenderSet
from pipeline.training.recipe import Training
from pipeline.training.scaling import Scaling

TIMED_ROUNDS = 3  # scenes for each worker, after one that includes Blender's start
LARGEST_CPU_BATCH = 4  # a CPU's time grows in proportion beyond it


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@contextmanager
def render_sample_set(wanted: RenderSet) -> Iterator[tuple[Path, list[float]]]:
    """A temporary set, and the time at which each of its samples was finished."""
    ensure_body_kit()
    times: list[float] = []
    with tempfile.TemporaryDirectory(prefix="fathom-") as scratch:
        options = replace(wanted.options(), out=Path(scratch), workers=chosen_pool()[0])
        yield render_dataset(options, lambda *_: times.append(time.perf_counter())), times[1:]


def render_seconds(settings: AllSettings) -> dict[str, float]:
    """For the frames that are still missing."""
    workers = chosen_pool()[0] or default_workers()
    paces: dict[tuple[object, ...], float] = {}
    seconds = {}
    for name, wanted in settings.render.items():
        frames, kind = frames_to_render(name, wanted), (wanted.scene, wanted.size)
        if frames and kind not in paces:
            few = wanted.model_copy(update={"count": workers * (1 + TIMED_ROUNDS), "frames": 1})
            with render_sample_set(few) as (_, times):
                paces[kind] = (times[-1] - times[workers - 1]) / (workers * TIMED_ROUNDS)
        seconds[f"render {name}"] = frames * paces.get(kind, 0.0)
    return seconds


def training_seconds(settings: AllSettings) -> dict[str, float]:
    """For each stage from its start, with an empty feature cache."""
    hardware = training_hardware()
    cached: Counter[str] = Counter()  # pictures of each source
    seconds = {}
    for name, stage in trained_stages(settings).items():
        on_cpu = hardware.device.type == "cpu"
        sharing = settings.cluster.machines if on_cpu else settings.cluster.size
        share = stage.batch // sharing
        batch = min(share, LARGEST_CPU_BATCH) if on_cpu else share
        pace = rehearse(stage, settings.network, hardware, batch)
        new = Counter(_distinct_pictures(settings, stage))
        if stage.views:
            new -= cached
            cached += new
        seconds[name] = stage.steps * pace.step * share / batch
        seconds[name] += new.total() * pace.encoding / sharing
    return seconds


def _distinct_pictures(settings: AllSettings, stage: Training | Scaling) -> dict[str, int]:
    drawn = stage.steps * stage.batch
    mixed = 0 if stage.mixed_in == NO_SOURCE else round(drawn * stage.mixed_share)
    if isinstance(stage, Scaling):
        draws = {stage.source: drawn - mixed, stage.mixed_in: mixed}
    else:
        triplets = stage.steps * stage.video_batch
        draws = {stage.video: triplets, stage.synthetic: drawn - mixed, stage.mixed_in: mixed}
    return {
        source: int(min(count, _samples(settings, source) * (stage.views or math.inf)))
        for source, count in draws.items()
        if source != NO_SOURCE
    }


def _samples(settings: AllSettings, source: str) -> float:
    """Without limit for outside data that has not been ingested yet."""
    if wanted := settings.render.get(source):
        return wanted.count * max(1, wanted.frames - 2)
    folder = Path("data", source)
    return PackedSet(folder).count if (folder / INDEX).exists() else math.inf


def small_model_seconds(settings: AllSettings) -> dict[str, float]:
    """As if every trial were run, each on a network like the first."""
    if not settings.searched:
        return {}
    search, size = settings.search, settings.lessons.architecture(settings.network).size
    trials = search.most_trials * (1 + len(search.alpha_grid))
    searching = trials * _course_seconds(settings, search.trial, search.trial.size)
    if search.finalists > 1:
        searching += search.finalists * _course_seconds(settings, search.final, search.final.size)
    return {"search": searching, "distil": _course_seconds(settings, settings.distil, size)}


def _course_seconds(settings: AllSettings, course: Course, size: tuple[int, int]) -> float:
    lessons, hardware = settings.lessons, training_hardware()
    architecture = lessons.architecture(settings.network).model_copy(update={"size": size})
    layout = settings.search.starting_layout() or read_layout(bundled_file("compact"))
    with made_up_scene(size) as scene:
        parts = [Part(scene, scene.trainable, 1.0)]
        views = Views(parts, lessons, architecture, course.schedule.sampling)
        student = Student(new_student(layout, architecture, 0), views, lessons, course, hardware)
        return course.steps * step_seconds(student, course.schedule, hardware)
