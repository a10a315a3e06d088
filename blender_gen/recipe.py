"""Everything that decides a set's pixels, and so whether a rendered sample can be reused."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from blender_gen.options import RenderOptions, prop_files, visible_files
from blender_gen.work import work_folder

_PACKAGE = Path(__file__).parent
_PIXEL_CODE = (
    *("scene/**/*.py", "backend/*.py"),  # the body kit counts through its version number
    *("formats.py", "frame.py", "pinhole.py", "sample.py", "srgb.py"),
)


def pixel_settings(options: RenderOptions) -> dict[str, Any]:
    """As JSON. The count and the way of running are left out on purpose."""
    camera = options.image_camera
    return {
        "scene": options.scene,
        "size": list(options.image_size),
        "seed": options.seed,
        "frames": options.frames,
        "camera": camera and asdict(camera),
        "camera_height": options.camera_height and float(options.camera_height),
        "samples": options.samples,
        "props": options.props and _props_digest(options.props),
        "generator": code_digest(),
    }


def default_folder(settings: dict[str, Any]) -> Path:
    key = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:10]
    kind = "pairs" if settings["frames"] == 1 else "clips"
    width, height = settings["size"]
    name = f"{settings['scene']}-{kind}-{width}x{height}-seed{settings['seed']}-{key}"
    return work_folder() / "renders" / name


@cache
def code_digest() -> str:
    return _digest(_PACKAGE, (path for pattern in _PIXEL_CODE for path in _PACKAGE.glob(pattern)))


def _props_digest(folder: Path) -> str:
    """Covers the textures and buffers beside the models too."""
    return _digest(folder, {*prop_files(folder), *visible_files(folder)})


def _digest(root: Path, files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in files):
        digest.update(name.encode() + hashlib.sha256((root / name).read_bytes()).digest())
    return digest.hexdigest()[:16]
