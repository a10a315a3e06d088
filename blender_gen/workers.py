"""Blender child processes: kept between samples, replaced when old, stalled or dead."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import queue
import shutil
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from blender_gen.blender import worker_command
from blender_gen.errors import Refusal
from blender_gen.recipe import code_digest
from blender_gen.sample import Files
from blender_gen.serve import REPLY_MARK

TRIES = 3
LIFETIME = 250  # samples; a fresh process then gives back whatever Blender has leaked


class SampleFailed(Exception):
    """This sample could not be made; others may be."""


class _Crash(Exception):
    """The worker died or stalled."""


@dataclass(frozen=True)
class Job:
    """What a worker needs to make any sample of a set, on this machine or another."""

    name: str  # tells apart runs that share a process
    settings: dict[str, Any]
    props: str | None
    threads: int
    gpu: bool
    timeout: float  # seconds for one sample


class Worker:
    def __init__(self, job: Job) -> None:
        command = worker_command()
        self.served = 0
        self._timeout = job.timeout
        self._scratch = Path(tempfile.mkdtemp(prefix="fathom-"))
        temporary = dict.fromkeys(("TMPDIR", "TEMP"), str(self._scratch))
        environment = {**os.environ, **temporary, "OPENBLAS_NUM_THREADS": "1"}
        with (self._scratch / "log").open("wb") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
                env=environment, encoding="utf-8", errors="replace",
            )  # fmt: skip
        self._requests = cast(IO[str], self._process.stdin)
        self._replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        threading.Thread(target=self._read_replies, daemon=True).start()
        self._send({**vars(job), "scratch": str(self._scratch)})

    def ask(self, index: int) -> dict[str, Any]:
        self._send(index)
        try:
            reply = self._replies.get(timeout=self._timeout)
        except queue.Empty:
            raise _Crash(f"Blender took over {self._timeout:g} s (see --timeout)") from None
        if reply is None:
            raise _Crash(f"Blender exited with status {self._process.wait()}{self._last_words()}")
        self.served += 1
        return reply

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            self._requests.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _send(self, message: object) -> None:
        with contextlib.suppress(OSError, ValueError):  # a death shows as the end of the replies
            print(json.dumps(message), file=self._requests, flush=True)

    def _read_replies(self) -> None:
        with cast(IO[str], self._process.stdout) as lines:
            for line in lines:
                if line.startswith(REPLY_MARK) and line.endswith("\n"):
                    self._replies.put(json.loads(line.removeprefix(REPLY_MARK)))
        self._replies.put(None)

    def _last_words(self) -> str:
        with contextlib.suppress(OSError):
            lines = (self._scratch / "log").read_text(errors="replace").splitlines()
            if errors := [line.strip() for line in lines if "Error" in line] or lines[-1:]:
                return f" ({errors[0]})"
        return ""


class Crew:
    """One run's workers on this machine: as many as there are threads asking at once."""

    def __init__(self, job: Job) -> None:
        if job.settings["generator"] != code_digest():
            raise Refusal("A Dask worker has another version of Fathom; install the same on all")
        self._job = job
        self._lock = threading.Lock()
        self._hired: set[Worker] = set()
        self._idle: list[Worker] = []
        self._dismissed = False

    def render(self, index: int) -> Files:
        reply = self._ask_with_retries(index)
        if "refusal" in reply:
            raise Refusal(reply["refusal"])
        if "unusable" in reply:
            raise SampleFailed(reply["unusable"])
        return {name: base64.b64decode(text) for name, text in reply["files"].items()}

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            workers = list(self._hired)
        for worker in workers:
            worker.stop()

    def _ask_with_retries(self, index: int) -> dict[str, Any]:
        for _ in range(TRIES):
            worker = self._borrow()
            try:
                reply = worker.ask(index)
            except _Crash as crash:
                cause = str(crash)
                self._release(worker, keep=False)
            else:
                self._release(worker, keep=worker.served < LIFETIME and "refusal" not in reply)
                return reply
        raise SampleFailed(f"{cause}, {TRIES} times")

    def _borrow(self) -> Worker:
        with self._lock:
            if self._dismissed:
                raise SampleFailed("the run has ended")
            worker = self._idle.pop() if self._idle else Worker(self._job)
            self._hired.add(worker)
            return worker

    def _release(self, worker: Worker, keep: bool) -> None:
        with self._lock:
            if keep:
                self._idle.append(worker)
            else:
                self._hired.remove(worker)
                worker.stop()


# Tasks reach a cluster as plain functions, so their workers have to outlive them here.
_crews: dict[str, Crew] = {}


def render_sample(job: Job, index: int) -> Files:
    return _crews.setdefault(job.name, Crew(job)).render(index)


def dismiss(job: Job) -> None:
    """The crew stays listed, so that a task that starts late finds it dismissed."""
    if job.name in _crews:
        _crews[job.name].dismiss()
