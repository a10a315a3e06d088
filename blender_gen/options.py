"""What to render, and how to run it."""

from __future__ import annotations

import json
import math
import re
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from blender_gen.errors import Refusal
from blender_gen.scene.description import Intrinsics

SCENES = ("people", "street")
PROP_SUFFIXES = (".gltf", ".glb", ".fbx", ".blend")
DISTORTION_KEY = re.compile(r"d|dist(ortion|.*coef.*)?")  # of a list of coefficients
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


def read_camera(path: Path) -> Intrinsics:
    """A calibration in JSON, either bare or under `camera`, as a rendered sample has it."""
    names = [field.name for field in fields(Intrinsics)]
    try:
        document = _lower_keys(json.loads(path.read_text(encoding="utf-8-sig")))
        values = _lower_keys(document.get("camera", document))
        distorts = _distorts(values)
        fx, fy, cx, cy, width, height = (float(values[name]) for name in names)
        camera = Intrinsics(fx, fy, cx, cy, int(width), int(height))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise Refusal(
            f"{path}: not a camera ({error!r}); give JSON with {', '.join(names)} in pixels"
        ) from error
    if distorts:
        remedy = "renders are pinhole pictures, so give the camera after undistortion"
        raise Refusal(f"{path}: has lens distortion; {remedy}")
    if not all(map(math.isfinite, astuple(camera))) or min(fx, fy, width, height) < 1:
        raise Refusal(f"{path}: fx, fy, width or height is under 1 or not finite; give pixels")
    if not all(is_lens(focal, camera.width, camera.height) for focal in (fx, fy)):
        raise Refusal(f"{path}: no lens has fx {fx:g} and fy {fy:g}; give pixels, not millimetres")
    return camera


def _lower_keys(document: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in document.items()}


def _distorts(values: dict[str, Any]) -> bool:
    """A fisheye does so even with no coefficients."""
    keys = (key for key in values if DISTORTION_KEY.fullmatch(key) or re.fullmatch(r"[kp]\d", key))
    models = " ".join(str(values[key]).lower() for key in values if key.endswith("model"))
    is_fisheye = re.search("fisheye|equidistant", models) or values.get("fisheye_model")
    return bool(is_fisheye) or any(np.array(values[key] or 0, float).any() for key in keys)


def is_lens(focal: float, width: int, height: int) -> bool:
    """Whether a focal length in pixels sees between 1.4° and 147° across the longer side."""
    return 0.15 < focal / max(width, height) < 40


def require_shape(camera: Intrinsics, width: int, height: int, origin: str | Path) -> None:
    """Scaling a calibration to another shape would squash the picture."""
    if abs(camera.width * height / (camera.height * width) - 1) > 0.01:
        sizes = f"{camera.width}x{camera.height}, another shape than {width}x{height}"
        raise Refusal(f"{origin}: is for {sizes}; use a calibration and a size of one shape")


def prop_files(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in PROP_SUFFIXES)
    if not files:
        raise Refusal(f"{folder}: no props here; give a folder with {', '.join(PROP_SUFFIXES)}")
    return files
