"""The sources of a student's lessons, among them the video as the teacher labels it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from blender_gen.errors import Refusal
from pipeline.data import augment
from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.data.samples import Frame, Source
from pipeline.inference.predictor import Predictor
from pipeline.models.saved import read_card
from pipeline.runtime.turns import turn_at
from pipeline.search.course import Lessons
from pipeline.search.lessons import Part
from pipeline.search.taught import DATA, TEACHER, taught_folder


@dataclass(frozen=True)
class School:
    lessons: Lessons
    teacher: Path = TEACHER
    data: Path = DATA

    def parts(self) -> list[Part]:
        parts = []
        for name, share in self.lessons.shares().items():
            source = self._taught() if name == self.lessons.video else PackedSet(self.data / name)
            source.require_dense_labels()
            parts.append(Part(source, source.trainable, share))
        return parts

    def licences(self) -> list[str]:
        names = self.lessons.shares()
        inherited = read_card(self.teacher).licences if self.lessons.video in names else ()
        return [*inherited, *(PackedSet(self.data / name).licence for name in names)]

    def _taught(self) -> PackedSet:
        if read_card(self.teacher).unit != "metres":
            remedy = "give stage3 a head, or set lessons.video to none"
            raise Refusal(f"{self.teacher}: gives no metres to teach; {remedy}")
        folder = taught_folder(self.lessons, self.teacher, self.data)
        with turn_at("labelling"):  # the processes of one training wait here too
            if not (folder / "index.json").exists():
                pack(self._labelled_video(), folder)
        return PackedSet(folder)

    def _labelled_video(self) -> Source:
        teacher, video = Predictor.open(self.teacher), PackedSet(self.data / self.lessons.video)
        count = min(video.count, self.lessons.video_frames)
        chosen = np.linspace(0, video.count - 1, count, dtype=int).tolist()
        return Source([partial(_label, teacher, video, index) for index in chosen], video.licence)


def _label(teacher: Predictor, video: PackedSet, index: int) -> Frame:
    """Every other frame is mirrored, so that the teacher's lopsided errors average out."""
    frame = augment.flip(video.frame(index)) if index % 2 else video.frame(index)
    return replace(frame, depth=teacher.predict(frame.image, frame.camera).depth)
