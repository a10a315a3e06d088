"""The reader for KITTI's raw recordings."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

import numpy as np

from blender_gen.errors import Refusal
from pipeline.data import kitti_sensors as sensors
from pipeline.data.dataset import Dataset
from pipeline.data.depth_files import read_depth
from pipeline.data.images import read_image
from pipeline.data.lists import read_lines
from pipeline.data.samples import Frame, Source
from pipeline.geometry.camera import Camera
from pipeline.geometry.resize import resize_image, resize_label
from pipeline.runtime.settings import Size, user_file

LICENCE = "KITTI (Geiger, Lenz, Stiller and Urtasun, 2013): CC BY-NC-SA 3.0"
_IMPROVED_UNITS_PER_METRE = 256
_SPLIT_LINE = re.compile(r"(\w+)[/\\](\w+)[/\\]?\s+(\d+)\s+([lr])", re.IGNORECASE)


class Kitti(Dataset):
    how_to_get = (
        "get the synced and rectified drives and each date's calibration from "
        "cvlibs.net/datasets/kitti/raw_data.php, unpack them there as "
        "2011_09_26/2011_09_26_drive_0001_sync and so on, and add the split lists "
        "train_files.txt and test_files.txt"
    )

    kind: Literal["kitti"] = "kitti"
    root: str = "datasets/kitti"
    """The folder that holds the dates, such as 2011_09_26."""
    part: Literal["train", "labelled", "test"] = "train"
    """train is video; labelled is those of its frames that have lidar; test is full-size."""
    train: str = ""
    """A list with lines of '<date>/<drive> <frame> <l|r>'. Empty: train_files.txt in the root."""
    test: str = ""
    """The same for the test frames. Empty: test_files.txt in the root."""
    size: Size = (640, 192)
    """The training frames are stored and tracked at this size."""
    improved: str = ""
    """The unpacked data_depth_annotated.zip, to score on improved truth. Empty: on the lidar."""

    @property
    def is_video(self) -> bool:
        return self.part == "train"

    def inputs(self) -> list[Path]:
        root, views = self.located(), {replace(entry, frame=0) for entry in self._entries()}
        paths = {path for view in views for path in self._inputs_of(root, view)}
        if missing := [path for path in paths if not path.exists()]:
            raise Refusal(f"{min(missing)}: does not exist; under {root}, {self.how_to_get}")
        return [self._split_list(), *sorted(paths)]

    def recordings(self) -> set[str]:
        return {entry.drive for entry in self._entries()}

    def read(self) -> Source:
        root, entries = self.located(), self._entries()
        if self.is_video:
            return read_video(root, entries, self.size)
        if self.part == "labelled":
            return _read_scanned(root, entries, self.size)
        if self.improved:
            return _read_improved(root, entries, user_file(self.improved))
        return _read_scanned(root, entries)

    def _split_list(self) -> Path:
        name, setting = ("test", self.test) if self.part == "test" else ("train", self.train)
        return user_file(setting) if setting else self.located() / f"{name}_files.txt"

    def _entries(self) -> list[Entry]:
        entries = read_split(self._split_list())
        if self.part != "labelled":
            return entries
        root = self.located()
        return [entry for entry in entries if (root / entry.scan).exists()]

    def _inputs_of(self, root: Path, entry: Entry) -> list[Path]:
        pictures = [root / entry.date / sensors.CAMERAS_FILE, root / entry.images]
        if self.is_video:
            return pictures
        if self.improved and self.part == "test":
            return [*pictures, _improved_folder(user_file(self.improved), entry)]
        return [*pictures, root / entry.date / sensors.LIDAR_FILE, root / entry.scans]


@dataclass(frozen=True, order=True)
class Entry:
    """One line of a split list."""

    date: str
    drive: str
    camera: str  # "02" is the left colour camera, "03" the right
    frame: int

    @property
    def stem(self) -> str:
        return f"{self.frame:010d}"

    @property
    def images(self) -> Path:
        return Path(self.date, self.drive, f"image_{self.camera}/data")

    @property
    def scans(self) -> Path:
        return Path(self.date, self.drive, "velodyne_points/data")

    @property
    def scan(self) -> Path:
        return self.scans / f"{self.stem}.bin"


@dataclass(frozen=True)
class _Picture:
    """A listed frame whose file has been found."""

    entry: Entry
    path: Path
    camera: Camera

    def read(self, size: tuple[int, int] | None = None) -> Frame:
        image, camera = read_image(self.path), self.camera
        _require_size(self.path, image, camera)
        if size:
            image, camera = resize_image(image, size), camera.resized(*size)
        return Frame(f"{self.entry.drive}/{self.entry.camera}/{self.entry.frame}", image, camera)

    def with_scan(
        self, path: Path, lidar_to_image: np.ndarray, size: tuple[int, int] | None
    ) -> Frame:
        depth = sensors.lidar_depth(sensors.read_scan(path), lidar_to_image, self.camera)
        return replace(self.read(size), depth=resize_label(depth, size) if size else depth)

    def with_improved(self, path: Path) -> Frame:
        depth = read_depth(path, _IMPROVED_UNITS_PER_METRE)
        _require_size(path, depth, self.camera)
        return replace(self.read(), depth=depth)


def read_split(path: Path) -> list[Entry]:
    entries = []
    for line in read_lines(path, _SPLIT_LINE, "<date>/<drive> <frame> <l|r>"):
        date, drive, frame, side = line.groups()
        entries.append(Entry(date, drive, "02" if side in "lL" else "03", int(frame)))
    return list(dict.fromkeys(entries))


def read_video(root: Path, entries: list[Entry], size: tuple[int, int] | None) -> Source:
    """Each listed frame with its neighbours, at `size` or its own. The lidar is never opened."""
    triplets = [[replace(e, frame=e.frame + step) for step in (-1, 0, 1)] for e in sorted(entries)]
    needed = sorted({entry for triplet in triplets for entry in triplet})
    position = {entry: index for index, entry in enumerate(needed)}
    return Source(
        [partial(picture.read, size) for picture in _find_pictures(root, needed)],
        LICENCE,
        triplets=[(position[a], position[b], position[c]) for a, b, c in triplets],
    )


def _read_scanned(root: Path, entries: list[Entry], size: tuple[int, int] | None = None) -> Source:
    """With the truth of the published Eigen scores."""
    frames, projection = [], cache(sensors.read_lidar_to_image)
    for entry, picture in zip(entries, _find_pictures(root, entries), strict=True):
        lidar_to_image = projection(root / entry.date, entry.camera)
        frames.append(partial(picture.with_scan, root / entry.scan, lidar_to_image, size))
    return Source(frames, LICENCE, protocol="kitti")


def _read_improved(root: Path, entries: list[Entry], folder: Path) -> Source:
    """Frames at the ends of a drive have no improved truth, and are left out."""
    truths = {entry: _improved_folder(folder, entry) / f"{entry.stem}.png" for entry in entries}
    kept = [entry for entry in entries if truths[entry].exists()]
    if not kept:
        raise Refusal(f"{folder}: has truth for no listed frame; check the test list")
    print(f"{len(kept)} of {len(entries)} listed frames have improved truth", file=sys.stderr)
    frames = [partial(p.with_improved, truths[p.entry]) for p in _find_pictures(root, kept)]
    return Source(frames, LICENCE, protocol="kitti_improved")


def _improved_folder(folder: Path, entry: Entry) -> Path:
    """The archive sorts drives into train and val. People also merge those, or sort by date."""
    inside = f"{entry.drive}/proj_depth/groundtruth/image_{entry.camera}"
    for group in ("train", "val", entry.date, ""):
        if (folder / group / inside).is_dir():
            return folder / group / inside
    remedy = "unpack KITTI's data_depth_annotated.zip there, or take the drive off the list"
    raise Refusal(f"{folder}: has no {inside}; {remedy}")


def _find_pictures(root: Path, entries: list[Entry]) -> list[_Picture]:
    camera = cache(sensors.read_camera)
    return [_Picture(e, _find_image(root, e), camera(root / e.date, e.camera)) for e in entries]


def _find_image(root: Path, entry: Entry) -> Path:
    stem = root / entry.images / entry.stem
    if path := next((p for p in map(stem.with_suffix, (".png", ".jpg")) if p.exists()), None):
        return path
    remedy = f"unpack KITTI's {entry.drive}.zip into {root}, or unlist it and its neighbours"
    raise Refusal(f"{stem}.png: is missing; {remedy}")


def _require_size(path: Path, pixels: np.ndarray, camera: Camera) -> None:
    if pixels.shape[:2] != (camera.height, camera.width):
        expected = f"{camera.width}x{camera.height}"
        raise Refusal(f"{path}: is not the calibration's {expected}; use the rectified originals")
