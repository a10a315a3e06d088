"""A worker's side of the pipe: JSON lines in, JSON lines out. Runs in a child process."""

from __future__ import annotations

import base64
import json
import os
import queue
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from blender_gen.errors import Refusal
from blender_gen.options import prop_files
from blender_gen.pinhole import Intrinsics
from blender_gen.sample import Files, Unusable, make_sample
from blender_gen.scene.draw import SceneSpec

REPLY_MARK = "fathom-reply "  # Blender's greeting shares the pipe


def serve() -> None:
    """The first line is the job; each later one is the index of a sample."""
    lines, reply = _claim_stdin(), _claim_stdout()
    job = json.loads(next(lines))
    requests: queue.SimpleQueue[int] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(lines, requests, job["scratch"]), daemon=True).start()
    try:
        make = _sample_maker(job)
        while True:
            reply(_answer(make, requests.get()))
    except Refusal as refusal:
        reply({"refusal": str(refusal)})


def silence_stdout() -> None:
    """Blender prints its progress from C, past `sys.stdout`."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _claim_stdin() -> Iterator[str]:
    """On Windows, loading a library can hang while another thread waits on standard input."""
    pipe = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return pipe


def _claim_stdout() -> Callable[[dict[str, Any]], None]:
    """Keeps the pipe for replies alone."""
    pipe = os.fdopen(os.dup(1), "w")
    silence_stdout()
    return lambda message: print(f"\n{REPLY_MARK}{json.dumps(message)}", file=pipe, flush=True)


def _listen(lines: Iterator[str], requests: queue.SimpleQueue[int], scratch: str) -> None:
    for line in lines:
        requests.put(int(line))
    # The pipe closes however the parent ends, so this is the way out, even in mid-render.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


@contextmanager
def _one_core() -> Iterator[None]:
    """Load bpy in here, or its thread pool keeps a spare thread spinning beside a lone renderer."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


def _sample_maker(job: dict[str, Any]) -> Callable[[int], Files]:
    with _one_core() if job["threads"] == 1 else nullcontext():
        from blender_gen.backend.props import load_prop
        from blender_gen.backend.renderer import BLENDER_VERSION, Renderer

    props = [load_prop(path) for path in prop_files(Path(job["props"]))] if job["props"] else []
    settings = job["settings"]
    spec = SceneSpec(
        scene=settings["scene"],
        seed=settings["seed"],
        width=settings["size"][0],
        height=settings["size"][1],
        camera=settings["camera"] and Intrinsics(**settings["camera"]),
        camera_height=settings["camera_height"],
        frames=settings["frames"],
        props=tuple(prop.size for prop in props),
    )
    renderer = Renderer(settings["samples"], job["threads"], job["gpu"], props)
    return partial(make_sample, spec, render=renderer.render, blender=BLENDER_VERSION)


def _answer(make: Callable[[int], Files], index: int) -> dict[str, Any]:
    try:
        files = make(index)
    except Unusable as error:
        return {"unusable": str(error)}
    return {"files": {name: base64.b64encode(data).decode() for name, data in files.items()}}
