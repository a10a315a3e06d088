"""Running many tasks side by side, on this machine or on a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import islice
from typing import Any, TypeVar

from blender_gen.errors import Refusal

Item = TypeVar("Item")
Result = TypeVar("Result")


_MOST_WORKERS = 8  # by default, so that memory stays bounded


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers() -> int:
    return min(cores(), _MOST_WORKERS)


def chosen_pool() -> tuple[int, str | None]:
    """A stage's number of workers (0 for its own choice) and its Dask scheduler, if any."""
    workers = os.environ.get("FATHOM_WORKERS", "").strip() or "0"
    if not workers.isdecimal():
        raise Refusal(f"FATHOM_WORKERS: '{workers}' is not a count; give a number, such as 4")
    return int(workers), os.environ.get("FATHOM_SCHEDULER", "").strip() or None


def cluster_client(address: str) -> Any:
    """A Dask client, to use in a `with` statement."""
    try:
        from distributed import Client

        return Client(address, set_as_default=False)
    except ImportError as error:
        raise Refusal("A scheduler needs Dask: pip install 'fathom-depth[cluster]'") from error
    except (OSError, ValueError) as error:
        raise Refusal(f"{address}: no Dask scheduler answers ({error}); start one") from error


def completed(
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], backlog: int
) -> Iterator[tuple[Item, Future[Result]]]:
    """Each item with its future, as they finish. At most `backlog` are submitted at a time."""
    waiting = iter(items)
    running: dict[Future[Result], Item] = {}
    while True:
        for item in islice(waiting, backlog - len(running)):
            running[executor.submit(function, item)] = item
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future
