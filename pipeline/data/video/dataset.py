"""The user's own clips as a data set of unlabelled triplets."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from blender_gen.work import work_folder
from pipeline.data.dataset import FilmedDataset
from pipeline.data.samples import Frame, Source
from pipeline.data.video.clips import HOW_TO_GET, find_clips
from pipeline.data.video.sampling import PARALLAX_PX, PIXELS, Sampling

# KITTI's drives and ScanNet's scenes keep their frames in folders with names like `data`.
_KITTI_DRIVE = re.compile(r"\d{4}_\d\d_\d\d_drive_\d{4}_sync")
_SCANNET_ROOM = re.compile(r"(scene\d{4})_\d\d")


class Videos(FilmedDataset):
    how_to_get = HOW_TO_GET

    kind: Literal["video"] = "video"
    root: str = "datasets/video"
    """A video file, a folder of frames, or a folder tree of them."""
    check_focal: bool = True
    """Refuse a focal length that a clip's motion clearly contradicts."""
    pixels: int = Field(PIXELS, ge=64 * 64)
    """Larger frames are shrunk to this area, keeping their shape."""
    parallax: float = Field(PARALLAX_PX, ge=2)
    """Sought between a triplet's frames, in stored pixels. More gives fewer triplets."""

    @property
    def is_video(self) -> bool:
        return True

    def inputs(self) -> list[Path]:
        root = self.located()
        found = {clip.calibration for clip in find_clips(root)}
        outside = sorted(path for path in found if path and root not in path.parents)
        return [root, *outside, *self.camera_files()]

    def recordings(self) -> set[str]:
        clips = find_clips(self.located())
        paths = " ".join(str(clip.path.resolve()) for clip in clips)
        rooms = (f"scannet/{room}" for room in _SCANNET_ROOM.findall(paths))
        return {*(clip.stem for clip in clips), *_KITTI_DRIVE.findall(paths), *rooms}

    def read(self) -> Source:
        from pipeline.data.video.ingest import Ingestion  # FFmpeg and SciPy are slow to load

        sampling, cache = Sampling(self.pixels, self.parallax), work_folder() / "video"
        ingestion = Ingestion(self.camera_choice(), sampling, cache, self.check_focal)
        frames: list[Callable[[], Frame]] = []
        triplets: list[tuple[int, int, int]] = []
        for clip in ingestion.run(self.located(), partial(print, flush=True)):
            for run in clip.survey.runs:
                targets = range(len(frames) + 1, len(frames) + len(run) - 1)
                triplets += [(target - 1, target, target + 1) for target in targets]
                frames += [partial(clip.frame, key) for key in run]
        return Source(frames, "Video clips: their owner's terms", triplets)
