"""Frames a second of packing a tree as large as Virtual KITTI 2, against a plain loop.

The tree is made of links to a few full-size files. The plain loop reads, resizes and saves the
same arrays with Pillow and NumPy in one process; its rate is taken on the first 400 frames.
Needs 40 GB in the temporary folder.
"""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from PIL import Image

from benchmarks.street_files import CAMERA, write_street
from pipeline.data.packing import pack
from pipeline.data.vkitti2 import SKY, Vkitti2

LENGTHS = {1: 447, 2: 233, 6: 270, 18: 339, 20: 837}  # of each scene: 42,520 frames in all
DISTINCT_FRAMES = 8
PLAIN_FRAMES = 400
Pair = tuple[Path, Path]  # a picture and its depth


def run(lengths: Mapping[int, int] = LENGTHS, loader_steps: int = 20) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        files = [write_street(Path(scratch, str(seed)), seed) for seed in range(DISTINCT_FRAMES)]
        dataset = Vkitti2.model_validate({"root": f"{scratch}/tree", "scenes": list(lengths)})
        pairs = _link_tree(dataset, lengths, files)
        baseline = _plain_rate(pairs[:PLAIN_FRAMES], dataset.size, Path(scratch, "plain"))
        ours, peak_bytes = _with_peak_memory(
            partial(_packing_rate, dataset, Path(scratch, "packed"))
        )
        loader = _loader_figures(files, dataset.size, Path(scratch, "video"), loader_steps)
    return {
        "ours": round(ours, 1),
        "baseline": round(baseline, 1),
        "ratio": round(ours / baseline, 2),
        "unit": "frames a second",
        "frames": len(pairs),
        "baseline_frames": min(PLAIN_FRAMES, len(pairs)),
        "peak_gb": round(peak_bytes / 1e9, 2),
        **loader,
    }


def _link_tree(dataset: Vkitti2, lengths: Mapping[int, int], files: list[Pair]) -> list[Pair]:
    root, pairs = Path(dataset.root), []
    for take in dataset.takes():
        for number in range(lengths[take.scene]):
            pair = root / take.image(number), root / take.depth(number)
            for link, target in zip(pair, files[number % len(files)], strict=True):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.hardlink_to(target)
            pairs.append(pair)
        (root / take.intrinsics).write_text(_intrinsics_table(lengths[take.scene]))
    return pairs


def _intrinsics_table(length: int) -> str:
    lens = f"{CAMERA.fx} {CAMERA.fy} {CAMERA.cx} {CAMERA.cy}"
    rows = (f"{number} {camera} {lens}\n" for number in range(length) for camera in (0, 1))
    return "frame cameraID K[0,0] K[1,1] K[0,2] K[1,2]\n" + "".join(rows)


def _plain_rate(pairs: list[Pair], size: tuple[int, int], folder: Path) -> float:
    folder.mkdir()
    start = time.perf_counter()
    for index, (picture, label) in enumerate(pairs):
        image = np.asarray(Image.open(picture).resize(size, Image.Resampling.LANCZOS))
        stored = np.asarray(Image.open(label).resize(size, Image.Resampling.NEAREST))
        depth = np.where(stored == SKY, np.inf, stored.astype(np.float32) / 100)
        np.save(folder / f"{index}.image.npy", image)
        np.save(folder / f"{index}.depth.npy", depth)
    return len(pairs) / (time.perf_counter() - start)


def _packing_rate(dataset: Vkitti2, folder: Path) -> float:
    """Listing and checking the tree count too."""
    start = time.perf_counter()
    source = dataset.read()
    pack(source, folder)
    return len(source.frames) / (time.perf_counter() - start)


def _with_peak_memory(work: Callable[[], float]) -> tuple[float, int]:
    """The process's resident bytes are looked at fifty times a second."""
    process = psutil.Process()
    peak = process.memory_info().rss
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        while wait([working], timeout=0.02).not_done:
            peak = max(peak, process.memory_info().rss)
    return working.result(), peak


def _loader_figures(
    files: list[Pair], size: tuple[int, int], folder: Path, steps: int
) -> dict[str, Any]:
    from benchmarks.loader import loader_rates  # only now: torch is no part of packing's memory

    ours, baseline = loader_rates([picture for picture, _ in files], size, folder, steps)
    return {
        "loader_ours": round(ours, 1),
        "loader_baseline": round(baseline, 1),
        "loader_ratio": round(ours / baseline, 2),
        "loader_unit": "triplets a second on one core",
    }
