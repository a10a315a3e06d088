"""What to render, and how to run it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

from blender_gen.calibration import require_shape
from blender_gen.errors import Refusal
from blender_gen.pinhole import Intrinsics

SCENES = ("people", "street")
PROP_SUFFIXES = (".gltf", ".glb", ".fbx", ".blend")
_DEFAULT_SIZE = (512, 512)
_SIDES = range(16, 8193)


@dataclass(frozen=True)
class RenderOptions:
    out: Path | None = None  # by default, a folder named after the settings in the work folder
    count: int = 3000

    # These change the pixels.
    scene: str = "people"
    size: tuple[int, int] | None = None  # (width, height); by default the camera's, or 512×512
    seed: int = 0
    frames: int = 1  # 1 for pairs, more for clips
    camera: Intrinsics | None = None  # scaled to `size`; by default drawn for each scene
    camera_height: float | None = None  # metres
    props: Path | None = None  # a folder of the user's models
    samples: int = 0  # paths per pixel; 0 for the fewest that look clean

    # These do not.
    workers: int = 0  # 0 for one a core, up to eight
    cpu: bool = False  # leave the GPU alone
    timeout: float = 300.0  # seconds that one frame may take
    shard: tuple[int, int] = (0, 1)  # (i, n): only the samples whose index is i modulo n
    scheduler: str | None = None  # a Dask scheduler's address

    def __post_init__(self) -> None:
        for name, valid, remedy in self._rules():
            if not valid:
                raise Refusal(f"{name} cannot be {getattr(self, name)}: use {remedy}")
        if self.camera:
            require_shape(self.camera, *self.image_size, origin="camera")

    def _rules(self) -> list[tuple[str, bool, str]]:
        height = self.camera_height
        return [
            ("scene", self.scene in SCENES, " or ".join(SCENES)),
            ("count", 1 <= self.count <= 10**6, "1 to 1000000"),
            ("size", all(side in _SIDES for side in self.image_size), "sides of 16 to 8192"),
            ("seed", self.seed >= 0, "0 or more"),
            ("frames", 1 <= self.frames <= 1000, "1 to 1000"),
            ("camera_height", height is None or 0.1 <= height <= 10, "0.1 to 10 metres"),
            ("props", not self.props or self.scene == "people", "it with people scenes only"),
            ("samples", self.samples >= 0, "0 or more"),
            ("workers", self.workers >= 0, "0 or more"),
            ("timeout", 0 < self.timeout < math.inf, "a positive number of seconds"),
            ("shard", 0 <= self.shard[0] < self.shard[1], "I/N with I from 0 to N-1"),
        ]

    @property
    def image_size(self) -> tuple[int, int]:
        if self.size:
            return self.size
        return (self.camera.width, self.camera.height) if self.camera else _DEFAULT_SIZE

    @property
    def image_camera(self) -> Intrinsics | None:
        """The user's camera at the size of the images."""
        if self.camera is None:
            return None
        camera, (width, height) = self.camera, self.image_size
        across, down = width / camera.width, height / camera.height
        cx, cy = camera.cx * across + (across - 1) / 2, camera.cy * down + (down - 1) / 2
        return Intrinsics(camera.fx * across, camera.fy * down, cx, cy, width, height)


def visible_files(folder: Path) -> list[Path]:
    """Hidden ones are litter, such as the ._chair.glb that macOS leaves beside a chair.glb."""
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


def prop_files(folder: Path) -> list[Path]:
    files = [path for path in visible_files(folder) if path.suffix.lower() in PROP_SUFFIXES]
    if not files:
        raise Refusal(f"{folder}: no props here; give a folder with {', '.join(PROP_SUFFIXES)}")
    return files
