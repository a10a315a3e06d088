"""Where trials run: in processes on this machine, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from queue import LifoQueue

from blender_gen.pools import cluster_client, completed, cores
from pipeline.models.layout import Layout
from pipeline.search.laboratory import Runner
from pipeline.search.trial import Outcome, Trial

DIED = Outcome(failure="its process died, most likely for lack of memory")
MOST_WORKERS = 8
CLUSTER_BACKLOG = 32  # each task carries the trial's pictures


@contextmanager
def trial_runner(workers: int, scheduler: str | None = None) -> Iterator[Runner]:
    """With `workers` at 0, there is one for each core, up to a limit."""
    if scheduler:
        with cluster_client(scheduler) as client:
            from distributed import KilledWorker

            executor = client.get_executor(pure=False)
            yield partial(_run, executor, Trial.run, KilledWorker, CLUSTER_BACKLOG)
    else:
        workers = workers or min(cores(), MOST_WORKERS)
        with ThreadPoolExecutor(workers) as threads, _Processes(workers) as processes:
            yield partial(_run, threads, processes.run, BrokenProcessPool, workers)


def _run(
    executor: Executor,
    run: Callable[[Trial, Layout], Outcome],
    death: type[Exception],
    backlog: int,
    trial: Trial,
    layouts: Sequence[Layout],
) -> Iterator[tuple[Layout, Outcome]]:
    for layout, future in completed(executor, partial(run, trial), layouts, backlog):
        yield layout, DIED if isinstance(future.exception(), death) else future.result()


class _Processes:
    """A pool for each process, since one death breaks a whole pool and all that it runs."""

    def __init__(self, count: int) -> None:
        self.idle: LifoQueue[ProcessPoolExecutor] = LifoQueue()  # a process starts on first use
        for _ in range(count):
            self.idle.put(self._pool())

    @staticmethod
    def _pool() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_parent)

    def run(self, trial: Trial, layout: Layout) -> Outcome:
        pool = self.idle.get()
        try:
            return pool.submit(trial.run, layout).result()
        except BrokenProcessPool:
            pool = self._pool()
            raise
        finally:
            self.idle.put(pool)

    def __enter__(self) -> _Processes:
        return self

    def __exit__(self, *_: object) -> None:
        while not self.idle.empty():
            self.idle.get().shutdown()


def _end_with_parent() -> None:
    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
