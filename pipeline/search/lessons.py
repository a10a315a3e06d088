"""What a searched network learns from: labelled sets, and video that the teacher has labelled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from blender_gen.errors import Refusal
from pipeline.data import augment
from pipeline.data.packed import PackedSet
from pipeline.data.samples import Frame
from pipeline.models.card import Architecture
from pipeline.search.course import Lessons
from pipeline.search.disguises import insert, relit, repaint, splice
from pipeline.training.batches import LabelBatch, Sampling, for_canonical_lens, take_turns

HELD_OUT_SHARE = 0.2
SENSOR_SHARE = 0.3  # of the views; it costs as much as the rest of the augmentation


@dataclass(frozen=True)
class Part:
    """Some of one source's frames."""

    source: PackedSet
    frames: Sequence[int]
    share: float

    def split(self) -> tuple[Part, Part]:
        """For training and for validation. No scene is in both, unless there is only one."""
        scenes: dict[str, list[int]] = {}
        for index in self.frames:
            scenes.setdefault(self.source.name(index).partition("/")[0], []).append(index)
        groups = list(scenes.values()) if len(scenes) > 1 else [[i] for i in self.frames]
        if len(groups) < 2:
            raise Refusal(f"{self.source.folder}: one picture is too few to search on; add more")
        # A stable sort: the smallest scenes are held out, and of equal ones the last.
        groups.sort(key=len, reverse=True)
        cut = len(groups) - max(1, round(HELD_OUT_SHARE * len(groups)))
        kept, held = ([i for group in side for i in group] for side in (groups[:cut], groups[cut:]))
        return replace(self, frames=kept), replace(self, frames=held)

    def subset(self, share: float, rng: np.random.Generator) -> Part:
        count = max(1, round(share * len(self.frames)))
        return replace(self, frames=sorted(rng.permutation(self.frames)[:count].tolist()))


@dataclass(frozen=True)
class Views:
    """An endless sequence of labelled pictures, each a pure function of its position."""

    parts: list[Part]
    lessons: Lessons
    architecture: Architecture
    sampling: Sampling
    augmented: bool = True

    def __getitem__(self, position: int) -> LabelBatch:
        rng = np.random.default_rng([self.sampling.seed, position])
        part, own_position = self.source_of(position)
        frame = part.source.frame(self.sampling.pick(own_position, part.frames)[0])
        size = self.architecture.size
        frame = self._augment(frame, rng) if self.augmented else augment.fit(frame, size)
        return for_canonical_lens(frame, self.architecture)

    def source_of(self, position: int) -> tuple[Part, int]:
        """Interleaves the parts by their shares, and says how many each has given before."""
        left = 1.0
        for part in self.parts[:-1]:
            chosen, position = take_turns(position, part.share / left)
            if chosen:
                return part, position
            left -= part.share
        return self.parts[-1], position

    def _augment(self, frame: Frame, rng: np.random.Generator) -> Frame:
        zoom = self.lessons.zoom ** (rng.random() ** 2)
        # A crop about the principal point leaves the horizon, and the ground's depth, on its row.
        level = min(max((frame.camera.cy + 0.5) / frame.camera.height, 0), 1)
        centre = (rng.random(), level + self.lessons.tilt * (rng.random() - level))
        frame = augment.fit(frame, self.architecture.size, zoom, centre)
        if rng.random() < 0.5:
            frame = augment.flip(frame)
        image = relit(cv2.transform(frame.image, augment.draw_jitter(rng, frame.image)), rng)
        if rng.random() < SENSOR_SHARE:
            image = augment.through_sensor(rng, image)
        return replace(frame, image=image)


def mixed(batch: LabelBatch, lessons: Lessons, rng: np.random.Generator) -> LabelBatch:
    """Each picture with parts of others of the batch."""
    result = LabelBatch(batch.image.clone(), batch.depth.clone())
    before, after = (
        [*zip(it.image.numpy(), it.depth.numpy()[:, 0], strict=True)] for it in (batch, result)
    )
    changes = {repaint: lessons.repaint, splice: lessons.mixing, insert: lessons.mixing}
    for change, share in changes.items():
        for picture, other in zip(after, rng.permutation(len(before)), strict=True):
            if rng.random() < share:
                change(picture, before[other], rng)
    return result
