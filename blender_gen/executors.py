"""Spreads samples over this machine's cores or over a Dask cluster."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from blender_gen.options import RenderOptions
from blender_gen.pools import cluster_client, completed, cores, default_workers
from blender_gen.sample import Files
from blender_gen.workers import Job, dismiss, render_sample

Outcomes = Iterator[tuple[int, Future[Files]]]

_CLUSTER_BACKLOG = 512  # tasks handed to the scheduler at once


@contextmanager
def rendering(
    options: RenderOptions, settings: dict[str, Any], indices: list[int]
) -> Iterator[Outcomes]:
    """Gives each index with its future, as they finish. Leaving stops every Blender."""
    workers = min(options.workers or default_workers(), len(indices))
    job = Job(
        name=uuid.uuid4().hex,
        settings=settings,
        props=str(options.props.resolve()) if options.props else None,
        threads=1 if options.scheduler else max(1, cores() // workers),
        gpu=not options.cpu,
        timeout=options.timeout * options.frames,
    )
    render = partial(render_sample, job)
    if options.scheduler:
        with _cluster(options.scheduler, job) as executor:
            yield completed(executor, render, indices, _CLUSTER_BACKLOG)
    else:
        with _threads(workers, job) as executor:
            yield completed(executor, render, indices, 2 * workers)


@contextmanager
def _threads(workers: int, job: Job) -> Iterator[Executor]:
    executor = ThreadPoolExecutor(workers)
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        dismiss(job)


@contextmanager
def _cluster(address: str, job: Job) -> Iterator[Executor]:
    with cluster_client(address) as client:
        executor = client.get_executor(pure=False)
        try:
            yield executor
        finally:
            executor.shutdown(wait=False)
            client.run(dismiss, job, on_error="ignore")
