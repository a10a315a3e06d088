"""Turning any source into a packed set."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from safetensors import safe_open
from safetensors.numpy import save_file

from blender_gen.errors import Refusal
from blender_gen.pools import cores
from pipeline.data.packed import FORMAT, INDEX, Record, Shards
from pipeline.data.samples import Frame, Source
from pipeline.geometry.motion import solve_motion
from pipeline.geometry.tracking import track
from pipeline.runtime.files import atomic, digest_values, write_json
from pipeline.runtime.progress import progress

SHARD_BYTES = 256 << 20
LONGEST_SHARD = 512  # records; opening a file parses its whole header


def pack(source: Source, folder: Path) -> None:
    """Decode every frame and solve every triplet's motion. Shards already there are kept."""
    if not source.frames:
        raise Refusal(f"{source.licence}: no frames were chosen; check the data set's settings")
    for half_written in folder.glob(".*.safetensors"):
        half_written.unlink()
    size = sum(array.nbytes for array in _frame_record(source.frames[0]()).values())
    shards = Shards(folder, min(max(1, SHARD_BYTES // size), LONGEST_SHARD))

    def solve(index: int) -> Record:
        earlier, target, later = map(shards.frame, source.triplets[index])
        motion = solve_motion(*track(target.image, [earlier.image, later.image]), target.camera)
        return {k: v.astype(np.float32) for k, v in asdict(motion).items()} if motion else {}

    frames = _write(
        shards, "frames", len(source.frames), lambda i: _frame_record(source.frames[i]())
    )
    motion = _write(shards, "motion", len(source.triplets), solve)
    index = {
        "format": FORMAT,
        "shard_length": shards.length,
        "licence": source.licence,
        "protocol": source.protocol,
        "count": len(source.frames),
        "labelled": _holding(frames, "depth"),
        "held_out": list(source.held_out),
        "triplets": list(source.triplets),
        "moving": _holding(motion, "rays"),
    }
    digest = digest_values(index, [_notes(path)["digest"] for path in (*frames, *motion)])
    write_json(folder / INDEX, {**index, "digest": digest})


def _frame_record(frame: Frame) -> Record:
    camera = frame.camera
    record = {
        "name": np.frombuffer(os.fsencode(frame.name), np.uint8),
        "image": frame.image,
        "camera": np.array([camera.fx, camera.fy, camera.cx, camera.cy]),
    }
    return record if frame.depth is None else {**record, "depth": frame.depth}


def _write(shards: Shards, kind: str, count: int, make: Callable[[int], Record]) -> list[Path]:
    """Each shard is written while the next is being made, so two are in memory at most."""
    firsts = range(0, count, shards.length)
    bar = progress(f"Packing {kind}", total=count, disable=not count)
    with bar, ThreadPoolExecutor(cores()) as makers, ThreadPoolExecutor(1) as writer:
        writing = writer.submit(lambda: None)
        for first in firsts:
            indices = range(first, min(first + shards.length, count))
            if not (path := shards.path(kind, first)).exists():
                records = dict(zip(indices, makers.map(make, indices), strict=True))
                writing.result()
                writing = writer.submit(_save, records, path)
            bar.update(len(indices))
        writing.result()
    return [shards.path(kind, first) for first in firsts]


def _save(records: dict[int, Record], path: Path) -> None:
    arrays, digest = {}, xxhash.xxh3_128()
    for index, record in records.items():
        for field, array in record.items():
            arrays[f"{index}.{field}"] = whole = np.ascontiguousarray(array)
            digest.update(whole.data)
    with atomic(path) as scratch:
        save_file(arrays, scratch, {"digest": digest.hexdigest()})


def _notes(path: Path) -> dict[str, Any]:
    with safe_open(path, "np") as shard:
        return {**shard.metadata(), "keys": shard.keys()}


def _holding(paths: list[Path], field: str) -> list[int]:
    """The indices of the records that have this field."""
    keys = (key.split(".") for path in paths for key in _notes(path)["keys"])
    return sorted(int(index) for index, name in keys if name == field)
