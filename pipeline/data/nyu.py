"""The reader for NYU Depth v2: the labelled file, or FastDepth's export."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import PositiveInt

from blender_gen.errors import Refusal
from pipeline.data.dataset import Dataset
from pipeline.data.mat_files import read_mat
from pipeline.data.samples import Frame, Source
from pipeline.geometry.camera import Camera
from pipeline.geometry.resize import resize_image, resize_label

if TYPE_CHECKING:
    import h5py

LICENCE = "NYU Depth v2 (Silberman, Hoiem, Kohli and Fergus, 2012): its authors' terms"
CAMERA = Camera(518.857901, 519.469611, 325.582449, 253.736166, 640, 480)
_LABELLED, _SPLITS = "nyu_depth_v2_labeled.mat", "splits.mat"
_EXPORT_FOLDERS = {"train": "train", "test": "val"}


class Nyu(Dataset):
    how_to_get = (
        f"put {_LABELLED} and {_SPLITS} from horatio.cs.nyu.edu/mit/silberman "
        "(nyu_depth_v2/ and indoor_seg_sup/) there, "
        "or FastDepth's export as train/<scene>/*.h5 and val/official/*.h5"
    )

    kind: Literal["nyu"] = "nyu"
    root: str = "datasets/nyu"
    """The folder with nyu_depth_v2_labeled.mat and splits.mat, or FastDepth's train and val."""
    split: Literal["train", "test"] = "test"
    """Both have labels. Training frames are always 304x228."""
    protocol: Literal["eigen", "lidnas"] = "eigen"
    """eigen scores a crop of the full size; lidnas scores at 304x228. They do not compare."""
    raw_depth: bool = False
    """Take the sensor's depth, holes and all, instead of the filled one. The export has none."""
    every: PositiveInt = 1
    """Keep one frame in this many."""

    def inputs(self) -> list[Path]:
        root = self.located()
        if (root / _LABELLED).exists() and (root / _SPLITS).exists():
            return [root / _LABELLED, root / _SPLITS]
        export = root / _EXPORT_FOLDERS[self.split]
        if not _exported_files(export):
            raise Refusal(f"{root}: lacks the {self.split} split's files; {self.how_to_get}")
        if self.raw_depth:
            raise Refusal(f"{export}: has only filled depth; unset raw_depth, or get {_LABELLED}")
        return [export]

    def recordings(self) -> set[str]:
        """The official splits share no room, so each counts as one recording."""
        return {f"nyu/{self.split}"}

    def read(self) -> Source:
        frames = self._full_size_frames()[:: self.every]
        if self.split == "test" and self.protocol == "eigen":
            return Source(frames, LICENCE, protocol="nyu_eigen")
        return Source([partial(read_small, f) for f in frames], LICENCE, protocol="nyu_lidnas")

    def _full_size_frames(self) -> list[Callable[[], Frame]]:
        path, *splits = self.inputs()
        if not splits:
            return [partial(_read_exported, file) for file in _exported_files(path)]
        key = "rawDepths" if self.raw_depth else "depths"
        indices = _read_indices(splits[0], self.split, _count_labelled(path, key))
        return [partial(_read_labelled, path, key, index) for index in indices]


def read_small(read: Callable[[], Frame]) -> Frame:
    """LiDNAS's frames: half of 640x480, then the central 304x228."""
    frame, half, centre = read(), (320, 240), np.s_[6:234, 8:312]
    assert frame.depth is not None
    image, depth = resize_image(frame.image, half), resize_label(frame.depth, half)
    camera = frame.camera.resized(*half).cropped(8, 6, 304, 228)
    return Frame(frame.name, image[centre], camera, depth[centre])


def _exported_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*/[!.]*.h5"))


def _read_indices(path: Path, split: str, count: int) -> list[int]:
    numbers = read_mat(path, f"{split}Ndxs").ravel()  # MATLAB counts from 1
    if not numbers.size or not np.isin(numbers, range(1, count + 1)).all():
        raise Refusal(f"{path}: does not list frames from 1 to {count}; use the official file")
    return [int(number) - 1 for number in numbers]


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    import h5py  # late, so that settings load quickly

    try:
        with h5py.File(path, "r", locking=False) as file:  # network drives often have no locks
            yield file
    except (OSError, KeyError, ValueError, RuntimeError, TypeError) as error:
        cause = " ".join(str(error).split())
        raise Refusal(f"{path}: is not readable NYU data ({cause}); download it again") from None


def _array(file: h5py.File, key: str, shape: tuple[int, ...], kind: str) -> h5py.Dataset:
    """Checked before any of it is read. `kind` is NumPy's letter for the type."""
    array = file[key]
    if getattr(array, "shape", None) != shape or array.dtype.kind != kind:  # a group has no shape
        raise ValueError(f"{key} has another type, or another shape than {shape}")
    return array


def _count_labelled(path: Path, key: str) -> int:
    with _opened(path) as file:
        count = len(file["images"])
        _array(file, "images", (count, 3, 640, 480), "u")
        return len(_array(file, key, (count, 640, 480), "f"))


def _read_labelled(path: Path, key: str, index: int) -> Frame:
    with _opened(path) as file:  # MATLAB stores the axes in reverse
        return _frame(f"{index + 1:05d}", file["images"][index].T, file[key][index].T)


def _read_exported(path: Path) -> Frame:
    with _opened(path) as file:
        image, depth = (
            _array(file, "rgb", (3, 480, 640), "u"),
            _array(file, "depth", (480, 640), "f"),
        )
        return _frame(f"{path.parent.name}/{path.stem}", image[:].transpose(1, 2, 0), depth[:])


def _frame(name: str, image: np.ndarray, depth: np.ndarray) -> Frame:
    depth = np.where(depth > 0, depth, 0).astype(np.float32)
    return Frame(name, np.ascontiguousarray(image, np.uint8), CAMERA, depth)
