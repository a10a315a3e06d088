"""Where a run keeps the things that outlive DVC's outputs."""

from __future__ import annotations

import json
import math
import os
import re
import shutil
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError, safe_open

from blender_gen.errors import Refusal
from blender_gen.work import work_folder
from pipeline.runtime.files import atomic, digest_values
from pipeline.runtime.settings import Settings

if TYPE_CHECKING:
    from pipeline.runtime.device import Hardware

DEFAULT_FEATURES_GB = 20
_FEATURE_NAME = re.compile(r"[0-9a-f]{32}-\d+")
_SLICES = 32  # of the cap: it is measured again after each, since other runs write too


def checkpoint_folder() -> Path:
    return work_folder() / "checkpoints"


def checkpoint_path(hardware: Hardware, *identity: object) -> Path:
    """`identity` is all that decides the result: the code, the settings and the inputs."""
    key = digest_values(str(hardware), version("torch"), *identity)
    return checkpoint_folder() / f"{key}.safetensors"


def feature_folder() -> Path:
    return work_folder() / "features"


def feature_cap() -> int:
    """In bytes."""
    text = os.environ.get("FATHOM_FEATURES_GB", "").strip() or str(DEFAULT_FEATURES_GB)
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return int(float(text) * 1e9)
    raise Refusal(f"FATHOM_FEATURES_GB: '{text}' is not a size; give a number, such as 20")


def stored_features(root: Path) -> list[tuple[float, int, Path]]:
    """Each entry's last use, bytes and path, the least recently used first."""
    entries = []
    for path in root.glob("*/*"):
        if _FEATURE_NAME.fullmatch(path.name):
            with suppress(FileNotFoundError):  # another run has just made room
                status = path.stat()
                entries.append((status.st_mtime, status.st_size, path))
    return sorted(entries)


class CappedFolder:
    """Makes room by removing what earlier runs used least recently.

    This run's own entries stay: an epoch longer than the cap would otherwise push each one out
    just before its next use. Once they fill it, nothing more is written.
    """

    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self.root, self.cap, self.started = root, feature_cap(), time.time()
        self.room, self.full = 0, False

    def read(self, name: str) -> bytes:
        """Empty if it is not there."""
        try:
            os.utime(self.root / name, (time.time(),) * 2)
            return (self.root / name).read_bytes()
        except FileNotFoundError:
            return b""

    def write(self, name: str, content: bytes) -> None:
        if self.room < len(content) and not self.full:
            self.room = self._make_room(max(len(content), self.cap // _SLICES))
            self.full = self.room < len(content)
        if not self.full:
            self.room -= len(content)
            with atomic(self.root / name) as scratch:
                scratch.write_bytes(content)
                os.utime(scratch, (time.time(),) * 2)  # by this clock, not a file server's

    def _make_room(self, wanted: int) -> int:
        entries = stored_features(self.root)
        used = sum(size for _, size, _ in entries)
        room = min(self.cap, (used + shutil.disk_usage(self.root).free) // 2) - used
        for last_use, size, path in entries:
            if room >= wanted or last_use >= self.started:
                break
            path.unlink(missing_ok=True)
            room += size
        return min(room, wanted)


def digest_settings(settings: Settings) -> str:
    return digest_values(settings.model_dump(mode="json"))


def read_notes(path: Path) -> tuple[str, bool]:
    """The digest of a checkpoint's settings, and whether its run finished."""
    try:
        with safe_open(path, "np") as file:
            return file.metadata()["settings"], json.loads(file.metadata()["finished"])
    except (SafetensorError, KeyError, TypeError):
        return "", False
