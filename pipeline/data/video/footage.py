"""A clip's frames, one at a time: upright, in sRGB and with square pixels."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorTrc, Interpolation

from blender_gen.errors import Refusal
from pipeline.data import exif_focal, images
from pipeline.data.video import quicktime, tone
from pipeline.data.video.clips import Clip, Unusable
from pipeline.geometry.resize import resize_image

Size = tuple[int, int]
UNTIMED_RATE = 30  # frames a second, where nothing records their times
MISSING_SECONDS = 0.25  # a file that ends this much before its stated duration is cut short
# FULL_CHR_H_INT is left out on purpose: with it FFmpeg 8 gives wrong colours in 16-bit RGB.
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND
_HDR_CURVES: dict[int, Callable[[np.ndarray], np.ndarray]] = {
    ColorTrc.ARIB_STD_B67: tone.hlg_nits,
    ColorTrc.SMPTE2084: tone.pq_nits,
}


@dataclass(frozen=True)
class Moment:
    """A frame whose pixels are converted only if they are wanted."""

    seconds: float
    image: Callable[[Size], np.ndarray]  # (H, W, 3) uint8 at that size


class Footage(ABC):
    size: Size  # as a player shows it
    focal_35mm: float  # 0 if none is recorded
    quarter_turns = 0  # counter-clockwise, from the stored picture to the upright one

    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        self.damage: dict[str, str] = {}  # by file name; complete once all moments are read

    @abstractmethod
    def moments(self) -> Iterator[Moment]:
        """Every intact frame once, in order."""


def open_footage(clip: Clip) -> Footage:
    return FrameFolder(clip) if clip.path.is_dir() else VideoFile(clip)


class FrameFolder(Footage):
    def __init__(self, clip: Clip) -> None:
        super().__init__(clip)
        for _, path, image in self._pictures():
            self.size = image.shape[1], image.shape[0]
            self.focal_35mm = exif_focal.read_focal_35mm(path)
            return
        raise Unusable(f"{clip.path}: none of its pictures is readable; copy them again")

    def moments(self) -> Iterator[Moment]:
        for number, path, image in self._pictures():
            if image.shape[1::-1] == self.size:
                yield Moment(number / UNTIMED_RATE, partial(resize_image, image))
            else:
                self.damage[path.name] = "has another size than the first frame, and is left out"

    def _pictures(self) -> Iterator[tuple[int, Path, np.ndarray]]:
        for number, path in enumerate(self.clip.files):
            try:
                yield number, path, images.read_image(path)
            except Refusal:
                self.damage[path.name] = "is not a readable image, and is left out"


class VideoFile(Footage):
    def __init__(self, clip: Clip) -> None:
        super().__init__(clip)
        with self._open() as container:
            first = next(self._decode(container), None)
            pixel_shape = container.streams.video[0].sample_aspect_ratio or 1
        if first is None:
            raise Unusable(f"{clip.path}: none of its frames can be decoded; copy it again")
        self.quarter_turns, self._mirrored = round(first.rotation / 90) % 4, _is_mirrored(first)
        self.size = self._turned((round(first.width * pixel_shape), first.height))
        self.focal_35mm = quicktime.read_focal_35mm(clip.path)

    def moments(self) -> Iterator[Moment]:
        with self._open() as container:
            for number, frame in enumerate(self._decode(container)):
                seconds = number / UNTIMED_RATE if frame.pts is None else frame.time
                yield Moment(seconds, partial(self._upright, frame))

    def _open(self) -> InputContainer:
        path = self.clip.path
        try:
            container = av.open(path.absolute(), metadata_errors="replace")
        except av.FFmpegError:
            raise Unusable(f"{path}: is cut short or is not a video; copy it again") from None
        if not container.streams.video or container.streams.video[0].codec_context is None:
            container.close()
            raise Unusable(f"{path}: has no video track that FFmpeg decodes; export it as H.264")
        container.streams.video[0].thread_type = "AUTO"
        return container

    def _decode(self, container: InputContainer) -> Iterator[av.VideoFrame]:
        """Later frames are predicted from a damaged one, so all are smeared until a key frame."""
        intact = True
        for packet in self._packets(container):
            for frame in _frames(packet):
                intact = frame is not None and (intact or frame.key_frame)
                if frame is not None and intact:
                    yield frame
                else:
                    self._note_damage()

    def _packets(self, container: InputContainer) -> Iterator[av.Packet]:
        video, reached = container.streams.video[0], 0.0
        try:
            for packet in container.demux():  # of all tracks, since the sound may last longer
                if packet.pts is not None and packet.time_base:
                    end = (packet.pts + (packet.duration or 0)) * packet.time_base
                    reached = max(reached, float(end))
                if packet.stream.index == video.index:
                    yield packet
        except av.FFmpegError:
            self._note_damage()
        if reached < (container.duration or 0) / av.time_base - MISSING_SECONDS:
            self._note_damage()

    def _note_damage(self) -> None:
        self.damage[self.clip.path.name] = "is cut short or damaged; the intact frames are used"

    def _turned(self, size: Size) -> Size:
        return (size[1], size[0]) if self.quarter_turns % 2 else size

    def _upright(self, frame: av.VideoFrame, size: Size) -> np.ndarray:
        image = _to_srgb(frame, self._turned(size))
        image = np.rot90(image[::-1] if self._mirrored else image, self.quarter_turns)
        return np.ascontiguousarray(image)


def _frames(packet: av.Packet) -> list[av.VideoFrame | None]:
    """None stands for a damaged frame."""
    try:
        frames = packet.decode()
    except av.FFmpegError:
        return [None]
    return [None if frame.is_corrupt else frame for frame in frames]


def _is_mirrored(frame: av.VideoFrame) -> bool:
    """The rotation tag is a matrix. Its angle follows the x axis, which leaves y to flip."""
    tag = frame.side_data.get("DISPLAYMATRIX")
    if tag is None:
        return False
    return bool(np.linalg.det(np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2]) < 0)


def _to_srgb(frame: av.VideoFrame, size: Size) -> np.ndarray:
    to_nits = _HDR_CURVES.get(frame.color_trc)
    signal = frame.to_ndarray(format="rgb48le" if to_nits else "rgb24", interpolation=_EXACT)
    signal = resize_image(signal, size)
    return tone.to_srgb(to_nits(signal / np.float32(65535))) if to_nits else signal
