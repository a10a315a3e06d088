"""Depth maps on disk. In memory they are (H, W) float32 metres: +inf is sky, 0 is unknown."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import OpenEXR
from PIL import Image
from PIL.Image import DecompressionBombError

from blender_gen.errors import Refusal
from pipeline.data.images import MAX_PIXELS

DEPTH_SUFFIXES = (".exr", ".npy", ".png")


def read_depth(path: Path, units_per_metre: float | None = None) -> np.ndarray:
    """Floats are metres. Whole numbers need their unit."""
    try:
        values = np.squeeze(_READERS[path.suffix.lower()](path))
    except (
        OSError,
        RuntimeError,
        ValueError,
        EOFError,
        SyntaxError,
        DecompressionBombError,
    ) as error:
        raise Refusal(f"{path}: is not a readable depth file ({error}); replace it") from None
    if values.ndim != 2 or values.dtype.kind not in "fiu" or values.dtype.itemsize < 2:
        raise Refusal(f"{path}: is not one channel of 16 bits or more; save the depth itself")
    if values.dtype.kind != "f":
        if units_per_metre is None:
            raise Refusal(f"{path}: holds whole numbers; state units_per_metre, 1000 for mm")
        values = values / units_per_metre
    return np.where(values > 0, values, 0).astype(np.float32)  # NaN too becomes unknown


def _read_exr(path: Path) -> np.ndarray:
    with OpenEXR.File(str(path), header_only=True) as file:
        windows = [part.header["dataWindow"] for part in file.parts]
    if sum(np.prod(last.astype(float) - first + 1) for first, last in windows) > MAX_PIXELS:
        raise Refusal(f"{path}: has over {MAX_PIXELS:,} pixels; scale it down")
    with OpenEXR.File(str(path), separate_channels=True) as file:
        channels = file.channels()
        return channels[_depth_channel(list(channels))].pixels


def _depth_channel(names: list[str]) -> str:
    """A layer named for depth comes first, since normals and positions have a Z too."""
    layers = {name.rpartition(".")[0] for name in names}
    named = {layer for layer in layers if re.search(r"(^|[._ ])(depth|z)$", layer, re.IGNORECASE)}
    chosen = (
        {layer for layer in named if "denoising" not in layer.lower()} or layers & {""} or layers
    )
    # Depth saved as grey has the same values in R, G and B.
    found = [
        n for end in "ZVYR" for n in names if n.rpartition(".")[::2] in {(c, end) for c in chosen}
    ]
    if len(chosen) > 1 or not found:
        raise ValueError(f"no one channel Z, V, Y or R is the depth among {', '.join(names)}")
    return found[0]


def _read_png(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image)


_READERS: dict[str, Callable[[Path], np.ndarray]] = {
    ".exr": _read_exr,
    ".npy": np.load,
    ".png": _read_png,
}


def write_exr(path: Path, depth: np.ndarray) -> None:
    """Keeps the first 24 bits of each float, which is all that a prediction has."""
    header = {"compression": OpenEXR.PXR24_COMPRESSION, "type": OpenEXR.scanlineimage}
    with OpenEXR.File(header, {"Z": np.ascontiguousarray(depth, np.float32)}) as file:
        file.write(str(path))
