"""The one form that training and evaluation read: decoded frames in a few large files."""

from __future__ import annotations

import json
import os
from dataclasses import fields
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from blender_gen.errors import Refusal
from pipeline.data.samples import Frame
from pipeline.geometry.camera import Camera
from pipeline.geometry.motion import Motion

FORMAT = 1
INDEX = "index.json"  # written last, so a folder that has it is whole
OPEN_SHARDS = 16  # of each set; macOS allows a process 256 open files
Record = dict[str, np.ndarray]


class Shards:
    """Files of `length` records each, read one record at a time so that memory stays flat."""

    def __init__(self, folder: Path, length: int) -> None:
        self.folder, self.length = folder, length
        # Parsing a header takes ten reads' time. Unlike a mapped file, these keep no pages.
        self._open = lru_cache(OPEN_SHARDS)(partial(safe_open, framework="np", backend="pread"))

    def __reduce__(self) -> tuple[type[Shards], tuple[Path, int]]:
        """Another process opens the files for itself."""
        return Shards, (self.folder, self.length)

    def path(self, kind: str, index: int) -> Path:
        return self.folder / f"{kind}-{index // self.length:05d}.safetensors"

    def frame(self, index: int, labelled: bool = False) -> Frame:
        wanted = ["name", "image", "camera", *(["depth"] if labelled else [])]
        record = self._read("frames", index, wanted)
        image, (fx, fy, cx, cy) = record["image"], record["camera"].tolist()
        camera = Camera(fx, fy, cx, cy, image.shape[1], image.shape[0])
        return Frame(os.fsdecode(record["name"].tobytes()), image, camera, record.get("depth"))

    def name(self, index: int) -> str:
        return os.fsdecode(self._read("frames", index, ["name"])["name"].tobytes())

    def motion(self, triplet: int) -> Motion:
        return Motion(**self._read("motion", triplet, [field.name for field in fields(Motion)]))

    def _read(self, kind: str, index: int, wanted: list[str]) -> Record:
        path = self.path(kind, index)
        try:
            shard = self._open(path)
            return {field: shard.get_tensor(f"{index}.{field}") for field in wanted}
        except (OSError, SafetensorError):
            raise Refusal(
                f"{path}: is missing or damaged; delete its folder and run `dvc repro`"
            ) from None


class PackedSet:
    def __init__(self, folder: Path) -> None:
        try:
            index = json.loads((folder / INDEX).read_bytes())
        except (OSError, ValueError):
            raise Refusal(f"{folder}: is not a packed data set; run `dvc repro`") from None
        if index["format"] > FORMAT:
            raise Refusal(f"{folder}: was packed by a later Fathom; upgrade to read it")
        self.folder = folder
        self.count: int = index["count"]
        self.triplets: list[list[int]] = index["triplets"]
        self.moving: list[int] = index["moving"]  # the triplets whose motion was solved
        self.labelled: list[int] = index["labelled"]
        self._labelled = set(self.labelled)
        self.trainable: list[int] = sorted(self._labelled - set(index["held_out"]))
        self.protocol: str = index["protocol"]
        self.licence: str = index["licence"]
        self.digest: str = index["digest"]
        self._shards = Shards(folder, index["shard_length"])

    def frame(self, index: int) -> Frame:
        return self._shards.frame(index, index in self._labelled)

    def name(self, index: int) -> str:
        """Without reading the pixels."""
        return self._shards.name(index)

    def require_dense_labels(self) -> None:
        if not self.trainable:
            raise Refusal(f"{self.folder}: has no labelled frames to train on; add some")
        frame = self.frame(self.trainable[0])
        if frame.depth is None or frame.depth.shape != frame.image.shape[:2]:
            raise Refusal(f"{self.folder}: its depth is not per pixel; use it in `tests`")

    def motion(self, triplet: int) -> Motion:
        return self._shards.motion(triplet)
