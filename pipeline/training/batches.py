"""Batches as pure functions of the seed and the step, so that a resumed run sees the same data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import default_collate

from blender_gen.errors import Refusal
from pipeline.data import augment
from pipeline.data.packed import PackedSet
from pipeline.data.samples import Frame
from pipeline.geometry.camera import Camera
from pipeline.geometry.motion import Motion
from pipeline.geometry.movers import still_pixels
from pipeline.geometry.tracking import MAX_CORNERS
from pipeline.models.card import Architecture
from pipeline.runtime.team import Member, member

MAX_ZOOM = 1.4


class VideoBatch(NamedTuple):
    frames: Tensor  # (B, 3, H, W, 3) uint8: earlier, target, later
    jitter: Tensor  # (B, 3, 4): a map of colours, the same for a triplet's frames
    intrinsics: Tensor  # (B, 3, 3)
    transforms: Tensor  # (B, 2, 4, 4) as solved, from the target to each neighbour
    points: Tensor  # (B, N, 5): x and y in pixels, inverse depth, its uncertainty, 0 for padding
    still: Tensor  # (B, 1, H, W) bool: false on what moves by itself, as far as is known

    def jittered(self, frame: int) -> Tensor:
        """(B, H, W, 3) uint8: the earlier (0), target (1) or later frame, as networks see it."""
        pixels, maps = self.frames[:, frame], self.jitter.mT
        colours = torch.baddbmm(maps[:, 3:], pixels.flatten(1, 2).float(), maps[:, :3])
        return colours.round_().clamp_(0, 255).to(torch.uint8).view(pixels.shape)


class LabelBatch(NamedTuple):
    image: Tensor  # (B, H, W, 3) uint8
    depth: Tensor  # (B, 1, H, W) for the canonical lens; +inf is sky, 0 is unknown


def as_images(pixels: Tensor) -> Tensor:
    """(B, H, W, 3) uint8 to (B, 3, H, W) in 0..1, laid out channels last."""
    return pixels.permute(0, 3, 1, 2).float().div_(255)


@dataclass(frozen=True)
class Sampling:
    batch: int
    seed: int
    views: int  # how many differently augmented views each sample has; 0 for no limit
    camera_effects: bool = True
    mixed_share: float = 0.0
    member: Member = field(default_factory=member)

    def positions(self, step: int) -> range:
        return self.member.positions(step, self.batch)

    def draw(self, step: int, samples: Sequence[int]) -> list[tuple[int, int]]:
        return [self.pick(position, samples) for position in self.positions(step)]

    def pick(self, position: int, samples: Sequence[int]) -> tuple[int, int]:
        """A (sample, view) pair. Each epoch visits every sample once."""
        epoch, place = divmod(position, len(samples))
        sample = samples[_shuffled(self.seed, epoch, len(samples))[place]]
        return sample, (epoch + sample) % self.views if self.views else position + (self.seed << 32)

    def flips(self, view: int, rng: np.random.Generator) -> bool:
        return view % 2 == 1 if self.views else rng.random() < 0.5


@lru_cache(maxsize=8)
def _shuffled(seed: int, epoch: int, count: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch, count]).permutation(count)


class VideoBatches:
    def __init__(
        self, video: PackedSet, architecture: Architecture, sampling: Sampling, solved: bool
    ) -> None:
        self.video, self.size, self.sampling = video, architecture.size, sampling
        self.solved = solved
        self.triplets = video.moving if solved else range(len(video.triplets))
        if not self.triplets:
            raise Refusal(
                f"{video.folder}: has no frames with parallax; film while moving sideways"
            )

    def __call__(self, step: int) -> VideoBatch:
        drawn = self.sampling.draw(step, self.triplets)
        return default_collate([self.view(triplet, view) for triplet, view in drawn])

    def view(self, triplet: int, view: int) -> VideoBatch:
        rng = np.random.default_rng([triplet, view])
        frames = [augment.fit(self.video.frame(i), self.size) for i in self.video.triplets[triplet]]
        motion = self.video.motion(triplet) if self.solved else None
        if self.sampling.flips(view, rng):
            frames, motion = list(map(augment.flip, frames)), motion and motion.mirrored()
        clean = np.stack([frame.image for frame in frames])
        jitter = augment.draw_jitter(rng, clean[1]) if rng.random() < 0.5 else np.eye(3, 4)
        camera = frames[1].camera
        still = still_pixels(motion, camera) if motion else np.ones(clean.shape[1:3], bool)
        numbers = (jitter, camera.matrix, *_padded_motion(motion, camera, still))
        arrays = (clean, *(array.astype(np.float32) for array in numbers), still[None])
        return VideoBatch(*map(torch.from_numpy, arrays))


def _padded_motion(
    motion: Motion | None, camera: Camera, still: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if motion is None:
        return np.empty(0), np.empty(0)
    pixels = camera.pixels(motion.rays)
    inside = ((pixels >= 0) & (pixels <= (camera.width - 1, camera.height - 1))).all(axis=1)
    x, y = np.where(inside, pixels.T, 0).round().astype(int)
    points = np.tile([0.0, 0, 1, 1, 0], (MAX_CORNERS, 1))
    columns = (pixels, motion.inverse_depth, motion.uncertainty, inside & still[y, x])
    points[: len(pixels)] = np.column_stack(columns)
    return motion.transforms, points


@dataclass(frozen=True)
class LabelBatches:
    """From one labelled set, or from two with `mixed_share` of the samples from the second."""

    sets: list[PackedSet]
    architecture: Architecture
    sampling: Sampling
    half_clean: bool = False  # every other sample skips the sensor's noise and JPEG

    def __post_init__(self) -> None:
        for labelled in self.sets:
            labelled.require_dense_labels()

    def __call__(self, step: int) -> LabelBatch:
        share = self.sampling.mixed_share if self.sets[1:] else 0
        views = []
        for position in self.sampling.positions(step):
            second, own = take_turns(position, share)
            labelled = self.sets[second]
            views.append(self.view(labelled, *self.sampling.pick(own, labelled.trainable)))
        return default_collate(views)

    def view(self, labelled: PackedSet, sample: int, view: int) -> LabelBatch:
        rng, effects = np.random.default_rng([sample, view]), self.sampling.camera_effects
        closest = MAX_ZOOM if self.architecture.canonical_camera else 1  # a zoom is another lens
        crop = (closest ** (rng.random() ** 2), (rng.random(), rng.random())) if effects else ()
        frame = augment.fit(labelled.frame(sample), self.architecture.size, *crop)
        if self.sampling.flips(view, rng):
            frame = augment.flip(frame)
        image = frame.image
        if effects or rng.random() < 0.5:
            image = cv2.transform(image, augment.draw_jitter(rng, image))
        if effects and not (self.half_clean and sample % 2):
            image = augment.through_sensor(rng, image)
        return for_canonical_lens(replace(frame, image=image), self.architecture)


def take_turns(position: int, share: float) -> tuple[bool, int]:
    """Whether `position` falls to the side that has `share`, and its number within its side."""
    given = int(position * share)
    return (True, given) if int((position + 1) * share) > given else (False, position - given)


def for_canonical_lens(frame: Frame, architecture: Architecture) -> LabelBatch:
    assert frame.depth is not None
    depth = frame.depth[None] / np.float32(architecture.lens_factor(frame.camera))
    return LabelBatch(torch.from_numpy(frame.image), torch.from_numpy(depth))
