"""A process that outlived a killed DVC would write beside the next run, so it ends with it."""

from __future__ import annotations

import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_POLL_SECONDS = 0.5


def exit_with_launchers(module: str) -> None:
    """Watches the shells and torchrun that started `module`, and DVC above them."""
    child, links = psutil.Process(), []
    with suppress(psutil.Error):
        while parent := child.parent():
            is_launcher = module in " ".join(parent.cmdline()[1:]) and _is_ours(parent)
            if is_launcher or "DVC_STAGE" in os.environ:
                links.append((child, parent))
            if not is_launcher:
                break
            child = parent
    _exit_after(lambda: _wait_for_a_break(links))


def exit_with_parent() -> None:
    """For a worker that `multiprocessing` started."""
    parent = multiprocessing.parent_process()
    assert parent
    _exit_after(parent.join)


def _exit_after(wait: Callable[[], None]) -> None:
    def watch() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _is_ours(process: psutil.Process) -> bool:
    """Outside DVC, a shell that names the module is the user's, and may end before its job."""
    return "DVC_STAGE" in os.environ or process.exe() == psutil.Process().exe()


def _wait_for_a_break(links: list[tuple[psutil.Process, psutil.Process]]) -> None:
    with suppress(psutil.NoSuchProcess):
        while all(child.parent() == parent for child, parent in links):
            time.sleep(_POLL_SECONDS)
