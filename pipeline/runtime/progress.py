"""Progress bars with the time left."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

# Under torchrun, one process draws for all.
_hidden = ContextVar("hidden", default=os.environ.get("LOCAL_RANK", "0") != "0")


def progress(title: str, items: Iterable[Any] | None = None, **options: Any) -> tqdm:
    seconds = 0.5 if sys.stderr.isatty() else 20  # a log file keeps every refresh
    if _hidden.get():
        options["disable"] = True
    return tqdm(items, title, mininterval=seconds, maxinterval=seconds, smoothing=0.05, **options)


@contextmanager
def no_progress() -> Iterator[None]:
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)
