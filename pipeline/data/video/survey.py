"""One pass over a clip: its chosen frames, stored, and what their motion tells."""

from __future__ import annotations

import functools
import math
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

import numpy as np
from pydantic import TypeAdapter

from pipeline.data.calibration import Calibration
from pipeline.data.video.footage import Footage, Moment, Size
from pipeline.data.video.sampling import PIXELS, Sampling
from pipeline.data.video.selection import Key, Selector, find_runs
from pipeline.geometry.focal import FocalEstimate, estimate_focal
from pipeline.geometry.resize import resize_image, shrunk
from pipeline.runtime.code import source_files
from pipeline.runtime.files import atomic, digest_files, digest_values
from pipeline.runtime.progress import progress

QUIET_SECONDS = 5  # a clip that is read sooner shows no progress
FOCAL_WINDOWS, FOCAL_WINDOW_KEYS, FOCAL_PIXELS = 3, 12, PIXELS


@dataclass(frozen=True)
class Store:
    """Frames of one size, uncompressed and end to end in one file."""

    path: Path
    size: Size

    def image(self, index: int) -> np.ndarray:
        shape = (self.size[1], self.size[0], 3)
        length = math.prod(shape)
        return np.fromfile(self.path, np.uint8, length, offset=index * length).reshape(shape)


@dataclass(frozen=True)
class Survey:
    keys: list[Key]  # one for each stored frame
    dropped: dict[str, int]  # frames, by reason
    damage: dict[str, str]  # by file name
    estimate: FocalEstimate | None  # in the pixels of the clip itself

    @property
    def runs(self) -> list[range]:
        return find_runs(self.keys)

    @property
    def parallax(self) -> float:
        """The median between neighbours."""
        steps = (self.keys[index].step for run in self.runs for index in run[1:])
        return median(step.parallax for step in steps if step)


def survey_clip(
    footage: Footage, lens: Calibration | None, sampling: Sampling, cache: Path
) -> tuple[Survey, Store]:
    """From the cache, if the clip was surveyed before. `lens` is given only to undistort."""
    content = digest_files(filter(Path.exists, footage.clip.files))  # a broken link is named later
    names = [footage.clip.name, *(path.name for path in footage.clip.files)]
    optics = lens and repr((lens.lens, lens.distortion))
    record = (
        cache / f"{digest_values(_code_digest(), content, names, optics, astuple(sampling))}.json"
    )
    store = Store(record.with_suffix(".rgb"), shrunk(footage.size, sampling.pixels))
    form = TypeAdapter(Survey)
    if not (record.exists() and store.path.exists()):
        survey = _survey(footage, lens, sampling.parallax, store)
        with atomic(record) as scratch:
            scratch.write_bytes(form.dump_json(survey))
    return form.validate_json(record.read_bytes()), store


@functools.cache
def _code_digest() -> str:
    return digest_files(source_files(__name__))


def _survey(footage: Footage, lens: Calibration | None, parallax: float, store: Store) -> Survey:
    def picture(moment: Moment) -> np.ndarray:
        image = moment.image(store.size)
        return lens.undistort(image) if lens else image

    selector = Selector(parallax, picture)
    moments = progress(footage.clip.name, footage.moments(), unit="frame", delay=QUIET_SECONDS)
    with atomic(store.path) as scratch, scratch.open("wb") as file:
        file.writelines(image.tobytes() for image in selector.choose(moments))
    estimate = _estimate_focal(selector.keys, store, footage.size)
    return Survey(selector.keys, dict(selector.dropped().most_common()), footage.damage, estimate)


def _estimate_focal(keys: list[Key], store: Store, full_size: Size) -> FocalEstimate | None:
    """Only turning reveals the focal length, so the stretches whose view shifts most are used."""

    def shift(window: range) -> float:
        return sum(step.shift for index in window[1:] if (step := keys[index].step))

    windows = [
        run[start : start + FOCAL_WINDOW_KEYS]
        for run in find_runs(keys)
        for start in range(0, len(run) - 2, FOCAL_WINDOW_KEYS)
    ]
    size = shrunk(store.size, FOCAL_PIXELS)
    best = sorted(windows, key=shift)[-FOCAL_WINDOWS:]
    runs = [[resize_image(store.image(index), size) for index in window] for window in best]
    estimate = estimate_focal(*runs) if runs else None
    scale = math.sqrt(math.prod(full_size) / math.prod(size))
    return estimate and FocalEstimate(estimate.focal * scale, estimate.uncertainty)
