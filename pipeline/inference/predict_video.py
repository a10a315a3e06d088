"""Depth for each frame of a video, a few frames in memory at a time."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np

from pipeline.data.cameras import CameraChoice
from pipeline.data.video.clips import find_clips
from pipeline.data.video.footage import UNTIMED_RATE, Moment, VideoFile
from pipeline.data.video.lens import known_lens
from pipeline.inference.notes import note
from pipeline.inference.predictor import Predictor, in_parallel
from pipeline.inference.preview import depth_limits, with_scale
from pipeline.inference.results import Result
from pipeline.runtime.files import atomic
from pipeline.runtime.progress import progress

_TICK = Fraction(1, 1000)  # seconds
_HEADROOM = 1.3  # of the preview's range over the first frame's; it is fixed, so as not to flicker


def predict_video(predictor: Predictor, choice: CameraChoice, result: Result) -> str:
    """Returns the unit."""
    (clip,) = find_clips(result.source)
    footage = VideoFile(clip if choice == CameraChoice() else replace(clip, calibration=None))
    lens = known_lens(footage, choice)
    camera = lens.calibration.lens if lens else None
    first = predictor.predict(next(footage.moments()).image(footage.size), camera)
    near, far = depth_limits(first.depth, first.sky)
    result.write_record(first)  # marks the folder as this video's, should the run be stopped

    def predict_frame(numbered: tuple[int, Moment]) -> tuple[float, np.ndarray]:
        number, moment = numbered
        prediction = predictor.predict(moment.image(footage.size), camera)
        result.write_depth(prediction.depth, number)
        preview = with_scale(prediction, (near / _HEADROOM, far * _HEADROOM))
        return moment.seconds, np.asarray(preview.convert("RGB"))

    frames = in_parallel(predict_frame, enumerate(footage.moments()))
    seconds = _write_preview(result.preview, progress(clip.path.name, frames, unit="frame"))
    result.write_record(first, seconds=seconds)
    for damage in footage.damage.values():
        note(f"{clip.path}: {damage}")
    return first.unit


def _write_preview(path: Path, frames: Iterable[tuple[float, np.ndarray]]) -> list[float]:
    """H.264 at the frames' own times, which are returned."""
    frames = iter(frames)
    start, image = next(frames)
    times, tick = [], -1
    with atomic(path) as scratch, av.open(scratch.absolute(), "w") as container:
        stream = container.add_stream("libx264", UNTIMED_RATE, options={"preset": "ultrafast"})
        stream.height, stream.width = (side + side % 2 for side in image.shape[:2])
        stream.codec_context.time_base = _TICK
        for seconds, pixels in chain([(start, image)], frames):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            tick = max(tick + 1, round((seconds - start) / _TICK))
            frame.pts, frame.time_base = tick, _TICK
            container.mux(stream.encode(frame))
            times.append(round(seconds, 4))
        container.mux(stream.encode())
    return times
