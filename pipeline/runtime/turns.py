"""Experiments that run side by side share the work folder, and take turns at filling it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count

from blender_gen.errors import Refusal
from blender_gen.work import file_lock, work_folder


@contextmanager
def turn_at(job: str) -> Iterator[None]:
    """It waits in short spells, since Ctrl-C cannot end one."""
    path, busy = work_folder() / f"{job}.lock", f"Waiting for another run to finish {job}"
    with ExitStack() as held:
        for spell in count():
            try:
                held.enter_context(file_lock(path, shared=False, busy=busy))
                break
            except Refusal as refusal:
                if str(refusal) != busy:
                    raise
                if not spell:
                    print(busy, file=sys.stderr)
        yield
