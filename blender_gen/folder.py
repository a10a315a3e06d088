"""A set's folder: who may write to it, what is already there, and writing without half-measures."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from blender_gen.errors import Refusal
from blender_gen.sample import Files, frame_stems
from blender_gen.summary import CONTACT_SHEET, DATA_SHEET, MANIFEST, manifest
from blender_gen.work import file_lock

_RUN = ".run"  # locks, and files on their way in
_SAMPLE_NAME = re.compile(r"\d{6}(\.png|\.exr|\.json)?")


def sample_names(index: int, frames: int) -> list[str]:
    suffixes = ("png", "exr", "json")
    return [f"{name}.{suffix}" for name in frame_stems(index, frames) for suffix in suffixes]


def missing_samples(folder: Path, count: int, frames: int) -> list[int]:
    return [
        index
        for index in range(count)
        if not all((folder / name).exists() for name in sample_names(index, frames))
    ]


@dataclass(frozen=True)
class Writer:
    folder: Path
    staging: Path

    def store(self, files: Files) -> None:
        """Writes all the files aside, then moves them in, in order; a clip moves as one."""
        try:
            write_files(self.staging, files)
            for entry in dict.fromkeys(name.partition("/")[0] for name in files):
                shutil.rmtree(self.folder / entry, ignore_errors=True)  # a clip with files lost
                (self.staging / entry).replace(self.folder / entry)
        except OSError as error:
            raise Refusal(
                f"{self.folder}: cannot write {next(iter(files))} ({error.strerror}); "
                "make room and run again: finished samples are kept"
            ) from error


def write_files(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@contextmanager
def claimed(folder: Path, settings: dict[str, Any], shard: tuple[int, int]) -> Iterator[Writer]:
    """The folder for this run alone, or for it and the other shards."""
    _refuse_other_contents(folder, settings)
    part = "{}-of-{}".format(*shard)
    writer = Writer(folder, folder / _RUN / part)
    try:
        writer.staging.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"{folder}: {error.strerror}; choose another --out") from error
    with render_lock(folder, shared=shard[1] > 1), render_lock(folder, part):
        shutil.rmtree(writer.staging, ignore_errors=True)
        if not (folder / MANIFEST).exists():
            writer.store({MANIFEST: manifest(settings, [])})
        try:
            yield writer
        finally:
            shutil.rmtree(writer.staging, ignore_errors=True)


def render_lock(folder: Path, name: str = "all", shared: bool = False) -> AbstractContextManager:
    busy = f"{folder}: another run is rendering here; wait for it"
    return file_lock(folder / _RUN / f"{name}.lock", shared, busy)


def foreign_names(folder: Path) -> list[str]:
    """What a folder holds that is not part of a set."""
    names = sorted(path.name for path in folder.glob("[!.]*"))
    ours = (MANIFEST, CONTACT_SHEET, DATA_SHEET)
    if MANIFEST not in names:
        return names
    return [name for name in names if not (name in ours or _SAMPLE_NAME.fullmatch(name))]


def _refuse_other_contents(folder: Path, settings: dict[str, Any]) -> None:
    if folder.is_file():
        raise Refusal(f"{folder} is a file; give --out a folder")
    if foreign := foreign_names(folder):
        raise Refusal(f"{folder} holds {foreign[0]}, which is not part of a set; use another --out")
    found = read_manifest(folder)["settings"] if (folder / MANIFEST).exists() else settings
    for key, value in settings.items():
        if found.get(key) != value:
            raise Refusal(
                f"{folder} was rendered with {key} {found.get(key)}, not {value}; use another --out"
            )


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        document = json.loads((folder / MANIFEST).read_bytes())
        return {**document, "settings": dict(document["settings"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Refusal(
            f"{folder / MANIFEST} does not describe a rendered set; name another folder"
        ) from error
