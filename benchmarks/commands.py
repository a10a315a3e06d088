"""Each command from a cold start, on a small input and one ten times as large, with peak memory.

The commands that take a model use the bundled one. `ours` and `baseline` are the seconds of all
the large and all the small inputs, so their ratio should stay well under ten.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
import psutil
from PIL import Image

from benchmarks.predict import write_folder
from blender_gen.errors import Refusal
from pipeline.data.images import read_image

FATHOM = Path(sys.executable).with_name("fathom")
SCALES = (1, 10)
VIDEO_FRAMES = {"short": 3, "walk": 30}  # at the first scale
# Each runs in a folder of inputs. {n} is the scale, and {side} a square picture's side.
SIZED = {
    "predict, 1.2 and 12 megapixels": "predict photo.jpg --out depth --fov 65",
    "predict, 3 and 30 pictures": "predict pictures --out depth --fov 81",
    "predict, 3 and 30 frames": "predict short.mp4 --out depth --fov 65",
    "cloud, 1.2 and 12 megapixels": "cloud photo.jpg --out photo.ply --fov 65",
    "bokeh, 1.2 and 12 megapixels": "bokeh photo.jpg --out blurred.jpg --fov 65",
    "check, 30 and 300 frames": "check walk.mp4 --fov 65",
    "render, 1 and 10 pairs": "render --out pairs --count {n} --size 128x128",
    "export, 0.1 and 1 megapixel": "export --out model.onnx --int8 --size {side}x{side}",
}
IN_PROJECT = {
    "profile, 100 and 1000 pairs": "profile smoke render.synthetic.count={n}00",
    "doctor, 100 and 1000 pairs": "doctor",
    "ablate --commands, 1 and 10 seeds": "ablate --commands --seeds {n}",
    "clean, 1000 and 10,000 files": "clean",
}
_CELL = "{seconds:7.2f} s {cpu_seconds:7.2f} CPU s {peak_mb:5} MB"
_ENVIRONMENT = {**os.environ, "FATHOM_WORK": "work"}  # `clean` must never meet the user's own
Cost = dict[str, float]


def run() -> dict[str, Any]:
    costs: dict[str, list[Cost]] = defaultdict(list)
    for scale in SCALES:
        with tempfile.TemporaryDirectory() as scratch:
            for name, line, folder in _commands(Path(scratch), scale):
                words = line.format(n=scale, side=round((scale * 100_000) ** 0.5)).split()
                costs[name].append(measure(words, folder))
    for name, row in costs.items():
        print(f"{name:34}", *(_CELL.format(**cost) for cost in row))
    sized = SIZED | IN_PROJECT
    small, large = (sum(costs[name][side]["seconds"] for name in sized) for side in (0, 1))
    totals = {"ours": large, "baseline": small, "ratio": large / small}
    return {"unit": "seconds", **{k: round(v, 2) for k, v in totals.items()}, "commands": costs}


def _commands(root: Path, scale: int) -> Iterator[tuple[str, str, Path]]:
    """Each one's name, line and folder, once its inputs are there. The first three take none."""
    yield from ((line.split()[0], line, root) for line in ("--help", "setup", "init project"))
    write_inputs(root, scale)
    yield from ((name, line, root) for name, line in SIZED.items())
    _write_features(root / "project/work/features", 1000 * scale)
    yield from ((name, line, root / "project") for name, line in IN_PROJECT.items())


def measure(words: list[str], folder: Path) -> Cost:
    """Memory is that of the command and all its children, looked at fifty times a second."""
    start, cpu, peak, children = time.perf_counter(), _children_cpu(), 0, set[psutil.Process]()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = psutil.Popen(
            [FATHOM, *words], cwd=folder, env=_ENVIRONMENT, stdout=log, stderr=subprocess.STDOUT
        )
        while process.poll() is None:
            with suppress(psutil.Error):  # a process may end while it is looked at
                # A child counts from its second sighting: as it starts, it has its parent's size.
                before, children = children, set(process.children(recursive=True))
                family = (process, *before & children)
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.02)
        if process.returncode:
            log.seek(0)
            raise Refusal(f"fathom {' '.join(words)}: failed: {log.read()[-500:]}")
    times = {"seconds": time.perf_counter() - start, "cpu_seconds": _children_cpu() - cpu}
    return {**{name: round(value, 2) for name, value in times.items()}, "peak_mb": peak // 10**6}


def _children_cpu() -> float:
    """Always 0 on Windows."""
    return os.times().children_user + os.times().children_system


def write_inputs(root: Path, scale: int) -> None:
    first, second = map(read_image, write_folder(root / "pictures", 3 * scale)[:2])
    side = round((scale * 100_000) ** 0.5)
    photo = np.tile(first, (9, 4, 1))[: 3 * side, : 4 * side]
    Image.fromarray(photo).save(root / "photo.jpg", quality=92)
    for name, frames in VIDEO_FRAMES.items():
        _write_walk(root / f"{name}.mp4", first, second, frames * scale)


def _write_features(cache: Path, count: int) -> None:
    """Empty entries of the feature cache, all but the last of them long unused."""
    (cache / ("0" * 16)).mkdir(parents=True)
    for number in range(count):
        (path := cache / ("0" * 16) / f"{number:032x}-64").touch()
        os.utime(path, (0, 0))
    path.touch()


def _write_walk(path: Path, wall: np.ndarray, posts: np.ndarray, frames: int) -> None:
    """640×360, going sideways past posts that pass three times as fast as the wall behind."""
    is_post = (np.arange(posts.shape[1]) % 207 < 90)[:, None]
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 30, options={"preset": "ultrafast"})
        stream.width, stream.height = 640, 360
        for number in range(frames):
            mask, near = np.roll(is_post, 6 * number, axis=0), np.roll(posts, 6 * number, axis=1)
            pixels = np.where(mask, near, np.roll(wall, 2 * number, axis=1))[:360, :640]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels.copy(), "rgb24")))
        container.mux(stream.encode())
