"""Progress bars with the time left."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(title: str, items: Iterable[Any] | None = None, **options: Any) -> tqdm:
    seconds = 0.5 if sys.stderr.isatty() else 20  # a log file keeps every refresh
    if os.environ.get("LOCAL_RANK", "0") != "0":  # under torchrun, one process draws for all
        options["disable"] = True
    return tqdm(items, title, mininterval=seconds, maxinterval=seconds, smoothing=0.05, **options)
