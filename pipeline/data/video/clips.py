"""Finding the clips under a path, and the calibration file that belongs to each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from blender_gen.errors import Refusal
from pipeline.data.calibration_files import CALIBRATION_SUFFIXES, is_meant_as_calibration
from pipeline.data.images import is_photograph

VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".ts", ".3gp"}
_NAMESAKE_SUFFIXES = [s for s in CALIBRATION_SUFFIXES if s != ".txt"]  # NAME.txt is often a note
_FOLDER_CALIBRATIONS = (*(f"camera{suffix}" for suffix in _NAMESAKE_SUFFIXES), "cameras.txt")
HOW_TO_GET = "give a video file, a folder of numbered frames, or a folder of those"


class Unusable(Refusal):
    """One clip gives no triplets, which need not stop the others."""


@dataclass(frozen=True)
class Clip:
    path: Path  # a video file or a folder of frames
    name: str  # its path from the root's own name down
    files: tuple[Path, ...]  # the video, or the frames in order
    calibration: Path | None

    @property
    def stem(self) -> str:
        return _stem(self.path)


def find_clips(root: Path) -> list[Clip]:
    if not root.exists():
        raise Refusal(f"{root}: does not exist; {HOW_TO_GET}")
    found = _walk(root) if root.is_dir() else [(root, [root])] if is_video(root) else []
    clips = [
        Clip(path, path.relative_to(root.parent).as_posix(), tuple(files), _calibration(path, root))
        for path, files in found
    ]
    if not clips:
        raise Refusal(f"{root}: holds no clip; {HOW_TO_GET}")
    return clips


def _walk(folder: Path) -> Iterator[tuple[Path, list[Path]]]:
    """A picture with a video's name is its thumbnail, not a frame."""
    entries = sorted((path for path in folder.iterdir() if not _is_litter(path)), key=_natural)
    videos = [path for path in entries if is_video(path)]
    stems = {video.stem for video in videos}
    pictures = [path for path in entries if is_photograph(path) and path.stem not in stems]
    yield from ((video, [video]) for video in videos)
    if len(pictures) >= 3:
        yield folder, pictures
    for path in filter(Path.is_dir, entries):
        yield from _walk(path)


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def _is_litter(path: Path) -> bool:
    return path.name.startswith(".") or path.name in ("__MACOSX", "@eaDir")


def _natural(path: Path) -> tuple[list[str | int], str]:
    """Sorts 2.jpg before 10.JPG."""
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if part.isdecimal() else part for part in parts], path.name


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def _calibration(path: Path, root: Path) -> Path | None:
    """The clip's namesake, else the camera file of the nearest folder up to the root."""
    top = root if root.is_dir() else root.parent
    folders = [folder for folder in (path, *path.parents) if folder.is_relative_to(top)]
    namesakes = [path.parent / (_stem(path) + suffix) for suffix in _NAMESAKE_SUFFIXES]
    shared = [folder / name for folder in folders for name in _FOLDER_CALIBRATIONS]
    return next(filter(is_meant_as_calibration, namesakes + shared), None)
