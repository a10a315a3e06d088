"""Pictures a second from a folder of 1242×375 JPEGs to depth files, with the networks at 640×192.

Ours is `fathom predict` with the small model. The baseline is a plain one-at-a-time loop over the
paper's ResNet-18 network, which also writes an EXR and a preview at full size, but no edges that
follow the picture. Importing torch counts on neither side.
"""

from __future__ import annotations

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
import torch
from matplotlib import colormaps
from PIL import Image
from torch.nn import functional

from benchmarks.inference import SIZE, rates, resnet_network, write_small_model
from benchmarks.street_files import write_street
from pipeline.data.cameras import CameraChoice
from pipeline.inference.predict_files import predict_files

PICTURES, PLAIN_PICTURES, DISTINCT = 400, 80, 8


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        origin = write_small_model(root / "small")
        paths = write_folder(root / "pictures", PICTURES)
        start = time.perf_counter()
        predict_files([root / "pictures"], root / "ours", root / "small", CameraChoice(fov=81))
        ours = PICTURES / (time.perf_counter() - start)
        baseline = _plain_rate(paths[:PLAIN_PICTURES], root)
    return {**rates(ours, baseline), "model": origin}


def write_folder(folder: Path, count: int) -> list[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        jpegs = [write_street(Path(scratch, "a"), seed)[0].read_bytes() for seed in range(DISTINCT)]
    folder.mkdir()
    paths = [folder / f"{number:04d}.jpg" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(jpegs[number % DISTINCT])
    return paths


@torch.no_grad()
def _plain_rate(paths: list[Path], out: Path) -> float:
    network, start = resnet_network(), time.perf_counter()
    for path in paths:
        image = Image.open(path).convert("RGB")
        pixels = torch.tensor(np.asarray(image.resize(SIZE))).permute(2, 0, 1).contiguous() / 255
        coarse = network(pixels[None])
        depth = functional.interpolate(coarse, image.size[::-1], mode="bilinear")[0, 0].numpy()
        header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
        OpenEXR.File(header, {"Z": depth}).write(str(out / f"{path.stem}.exr"))
        nearness = (depth.max() - depth) / np.ptp(depth)
        colours = colormaps["turbo"](nearness, bytes=True)[..., :3]
        Image.fromarray(colours).save(out / f"{path.stem}.png", compress_level=1)
    return len(paths) / (time.perf_counter() - start)
