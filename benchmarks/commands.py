"""Each command from a cold start, on a small input and one ten times as large, with peak memory.

The commands that take a model use the default one. `ours` and `baseline` are the seconds of all
the large and all the small inputs, so their ratio should stay well under ten.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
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
# {n} is the scale, {root} the folder of inputs.
SIZED = {
    "predict, 1.2 and 12 megapixels": "predict {root}/{n}.jpg --out {root}/photo{n} --fov 65",
    "predict, 10 and 100 pictures": "predict {root}/folder{n} --out {root}/many{n} --fov 81",
    "predict, 30 and 300 frames": "predict {root}/{n}.mp4 --out {root}/video{n} --fov 65",
    "cloud, 1.2 and 12 megapixels": "cloud {root}/{n}.jpg --out {root}/{n}.ply --fov 65",
    "bokeh, 1.2 and 12 megapixels": "bokeh {root}/{n}.jpg --out {root}/blur{n}.jpg --fov 65",
    "check, 30 and 300 frames": "check {root}/{n}.mp4 --fov 65",
    "render, 1 and 10 pairs": "render --out {root}/pairs{n} --count {n} --size 256x256",
}
UNSIZED = {
    "--help": "--help",
    "export": "export --out {root}/model.onnx",
    "export --int8": "export --out {root}/int8.onnx --int8 --calibration {root}/folder1",
    "init": "init {root}/project",
}
IN_PROJECT = ("setup", "profile smoke", "doctor", "ablate --commands", "clean")
Cost = dict[str, float]


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for scale in SCALES:
            write_inputs(root, scale)
        costs = {name: [measure(line, root, n) for n in SCALES] for name, line in SIZED.items()}
        costs |= {name: [measure(line, root)] for name, line in UNSIZED.items()}
        costs |= {line: [measure(line, root, folder=root / "project")] for line in IN_PROJECT}
    for name, row in costs.items():
        print(f"{name:32}", *(f"{c['seconds']:8.2f} s {c['peak_mb']:6.0f} MB" for c in row))
    small, large = (sum(costs[name][side]["seconds"] for name in SIZED) for side in (0, 1))
    totals = {"ours": large, "baseline": small, "ratio": large / small}
    return {"unit": "seconds", **{k: round(v, 2) for k, v in totals.items()}, "commands": costs}


def measure(line: str, root: Path, scale: int = 1, folder: Path | None = None) -> Cost:
    """Memory is that of the command and all its children, looked at fifty times a second."""
    words = [word.format(root=root, n=scale) for word in line.split()]
    start, peak, children = time.perf_counter(), 0, set[psutil.Process]()
    with (root / "log").open("w") as log:
        process = psutil.Popen([FATHOM, *words], cwd=folder, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):  # a process may end while it is looked at
                # A child counts from its second sighting: as it starts, it has its parent's size.
                before, children = children, set(process.children(recursive=True))
                family = (process, *before & children)
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.02)
    if process.returncode:
        raise Refusal(f"fathom {' '.join(words)}: failed: {(root / 'log').read_text()[-500:]}")
    return {"seconds": round(time.perf_counter() - start, 2), "peak_mb": round(peak / 1e6)}


def write_inputs(root: Path, scale: int) -> None:
    first, second = map(read_image, write_folder(root / f"folder{scale}", 10 * scale)[:2])
    side = round((scale * 100_000) ** 0.5)
    photo = np.tile(first, (9, 4, 1))[: 3 * side, : 4 * side]
    Image.fromarray(photo).save(root / f"{scale}.jpg", quality=92)
    _write_walk(root / f"{scale}.mp4", first, second, 30 * scale)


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
