"""Where trials run: in processes on this machine, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from copy import copy
from functools import partial
from queue import LifoQueue
from typing import Any

from blender_gen.pools import cluster_client, completed, default_workers
from pipeline.models.layout import Layout
from pipeline.runtime.orphans import exit_with_parent
from pipeline.search.laboratory import Runner
from pipeline.search.trial import Outcome, Trial

DIED = Outcome(failure="its process died, most likely for lack of memory")
Task = tuple[Trial, Layout]
Outcomes = Iterator[tuple[Layout, Outcome]]


@contextmanager
def trial_runner(workers: int, scheduler: str | None = None) -> Iterator[Runner]:
    """With `workers` at 0, there is one for each core, up to a limit."""
    if scheduler:
        with cluster_client(scheduler) as client:
            yield partial(_on_cluster, client)
    else:
        workers = workers or default_workers()
        threads, processes = ThreadPoolExecutor(workers), _Processes(workers)
        try:
            yield partial(_outcomes, threads, processes.run, BrokenProcessPool)
        finally:
            threads.shutdown(cancel_futures=True)
            processes.close()


def _on_cluster(client: Any, trial: Trial, layouts: Sequence[Layout]) -> Outcomes:
    from distributed import KilledWorker

    if layouts:
        # The pictures travel once. As a task's result, they outlive a worker that dies.
        sent = client.submit(copy, trial, pure=False)
        yield from _outcomes(client.get_executor(pure=False), _run, KilledWorker, sent, layouts)


def _outcomes(
    executor: Executor,
    run: Callable[[Task], Outcome],
    death: type[Exception],
    trial: Trial,
    layouts: Sequence[Layout],
) -> Outcomes:
    tasks = [(trial, layout) for layout in layouts]
    for (_, layout), future in completed(executor, run, tasks, len(tasks)):
        yield layout, DIED if isinstance(future.exception(), death) else future.result()


def _run(task: Task) -> Outcome:
    return Trial.run(*task)


class _Processes:
    """A pool for each process, since one death breaks a whole pool and all that it runs."""

    def __init__(self, count: int) -> None:
        self.idle: LifoQueue[ProcessPoolExecutor] = LifoQueue()  # a process starts on first use
        for _ in range(count):
            self.idle.put(self._pool())

    @staticmethod
    def _pool() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), exit_with_parent)

    def run(self, task: Task) -> Outcome:
        pool = self.idle.get()
        try:
            return pool.submit(_run, task).result()
        except BrokenProcessPool:
            pool = self._pool()
            raise
        finally:
            self.idle.put(pool)

    def close(self) -> None:
        while not self.idle.empty():
            self.idle.get().shutdown()
