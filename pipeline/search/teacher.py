"""The sources of a student's lessons, among them the video as the teacher labels it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from blender_gen.errors import Refusal
from blender_gen.work import file_lock, work_folder
from pipeline.data import augment
from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.data.samples import Frame, Source
from pipeline.inference.predictor import Predictor
from pipeline.models.saved import digest_model, read_card
from pipeline.runtime.code import source_files
from pipeline.runtime.files import digest_files, digest_values
from pipeline.search.lessons import Lessons, Part

LABELLING_SECONDS = 24 * 3600  # the processes of one training wait while the first does it


@dataclass(frozen=True)
class School:
    lessons: Lessons
    teacher: Path = Path("models/metric")
    data: Path = Path("data")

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

    def taught_folder(self) -> Path:
        """It holds frames of the user's video, so it stays in the work folder and out of DVC."""
        code = digest_files(source_files(__name__))
        video = PackedSet(self.data / self.lessons.video).digest
        key = digest_values(digest_model(self.teacher), video, self.lessons.video_frames, code)
        return work_folder() / "taught" / key

    def _taught(self) -> PackedSet:
        if read_card(self.teacher).unit != "metres":
            remedy = "give stage3 a head, or set lessons.video to none"
            raise Refusal(f"{self.teacher}: gives no metres to teach; {remedy}")
        folder = self.taught_folder()
        busy = f"{folder}: another run is still labelling the video; wait for it"
        with file_lock(folder / "lock", False, busy, LABELLING_SECONDS):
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
