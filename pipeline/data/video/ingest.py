"""Clips made ready for packing, side by side, each with a report."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from blender_gen.errors import Refusal
from blender_gen.pools import cores
from pipeline.data.cameras import CameraChoice
from pipeline.data.samples import Frame
from pipeline.data.video.clips import Clip, Unusable, find_clips
from pipeline.data.video.footage import open_footage
from pipeline.data.video.lens import Lens, estimated_lens, known_lens, require_agreement
from pipeline.data.video.sampling import Sampling
from pipeline.data.video.survey import Store, Survey, survey_clip

HOW_TO_FILM = (
    "walk or drive with the camera, past things a few metres away, without zooming: "
    "a tripod, a pan or a zoom shows no depth"
)


@dataclass(frozen=True)
class Ingested:
    clip: Clip
    lens: Lens
    survey: Survey
    store: Store

    def frame(self, key: int) -> Frame:
        camera = self.lens.calibration.camera.resized(*self.store.size)
        scene = self.clip.name.replace("/", " > ")  # the first slash ends the scene's name
        return Frame(f"{scene}/{self.survey.keys[key].number}", self.store.image(key), camera)

    def __str__(self) -> str:
        survey, (width, height) = self.survey, self.store.size
        used, total = sum(map(len, survey.runs)), sum(survey.dropped.values())
        triplets = sum(len(run) - 2 for run in survey.runs)
        lines = [
            f"{self.clip.path}: {triplets} triplets at {width}x{height}, "
            f"from {used} of {used + total} frames",
            f"camera: {self.lens}",
            f"parallax: {survey.parallax:.1f} px between neighbours",
            f"unbroken stretches: {len(survey.runs)}",
            f"dropped: {_counts(survey) or 'none'}",
            *(f"{name} {fault}" for name, fault in survey.damage.items()),
        ]
        return "\n  ".join(lines)


@dataclass(frozen=True)
class Ingestion:
    choice: CameraChoice
    sampling: Sampling
    cache: Path
    check_focal: bool = True

    def run(self, root: Path, report: Callable[[str], object]) -> list[Ingested]:
        """A clip that gives no triplets is left out, unless that leaves none."""
        usable, unusable = [], []
        for outcome in self._outcomes(find_clips(root)):
            if isinstance(outcome, Ingested):
                usable.append(outcome)
                report(str(outcome))
            else:
                unusable.append(outcome)
        if not usable:
            others = f" (and {len(unusable) - 1} more unusable)" if unusable[1:] else ""
            raise Refusal(f"{unusable[0]}{others}")
        for refusal in unusable:
            report(f"Left out {refusal}")
        return usable

    def _outcomes(self, clips: list[Clip]) -> Iterator[Ingested | Unusable]:
        with ThreadPoolExecutor(cores()) as pool:
            yield from pool.map(self._attempt, clips)

    def _attempt(self, clip: Clip) -> Ingested | Unusable:
        try:
            return self._ingest(clip)
        except Unusable as refusal:
            return Unusable(*refusal.args)  # without the traceback, which holds frames

    def _ingest(self, clip: Clip) -> Ingested:
        footage = open_footage(clip)
        lens = known_lens(footage, self.choice)
        distorting = lens.calibration if lens and lens.calibration.distortion else None
        survey, store = survey_clip(footage, distorting, self.sampling, self.cache)
        if not survey.runs:
            raise Unusable(f"{clip.path}: {_why_empty(survey)}")
        if lens and self.check_focal:
            require_agreement(footage, lens, survey.estimate)
        return Ingested(clip, lens or estimated_lens(footage, survey.estimate), survey, store)


def _why_empty(survey: Survey) -> str:
    damage = "; {} {}".format(*min(survey.damage.items())) if survey.damage else ""
    return f"has no parallax (frames: {_counts(survey)}){damage}; {HOW_TO_FILM}"


def _counts(survey: Survey) -> str:
    return "; ".join(f"{count} {reason}" for reason, count in survey.dropped.items())
