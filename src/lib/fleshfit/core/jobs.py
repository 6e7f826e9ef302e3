"""Many independent jobs, on local processes or on a Dask cluster, in flat memory."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import TypeVar

from fleshfit.core.errors import FleshfitError

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_CLUSTER_BACKLOG = 2000
_CONNECT_SECONDS = 15


def run_jobs(
    job: Callable[[Item], Result], items: Sequence[Item], cluster: str | None = None, workers: int | None = None
) -> Iterator[tuple[Item, Result | BaseException]]:
    """Each item with `job(item)`, or with the error it raised, as they finish.

    `job` must be importable by name. `cluster` is a Dask scheduler's address; without it `workers` local processes
    (default: one a core) are used. A job whose process dies is run again, so jobs must be safe to repeat.
    """
    if not items:
        return iter(())
    if cluster is not None:
        return _on_cluster(job, items, cluster)
    return _on_processes(job, items, min(workers or _cores(), len(items)))


def map_jobs(
    job: Callable[[Item], Result],
    items: Sequence[Item],
    cluster: str | None = None,
    workers: int | None = None,
    description: str = "Running",
) -> list[Result]:
    """The results of `run_jobs` in the items' order, with a progress bar. The first error is raised."""
    from rich.progress import track

    results = {}
    outcomes = run_jobs(partial(_second_through, job), list(enumerate(items)), cluster, workers)
    for (index, _), outcome in track(outcomes, description, len(items), transient=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results[index] = outcome
    return [results[index] for index in range(len(items))]


def _second_through(job: Callable[[Item], Result], numbered: tuple[int, Item]) -> Result:
    return job(numbered[1])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_cluster(
    job: Callable[[Item], Result], items: Sequence[Item], address: str
) -> Iterator[tuple[Item, Result | BaseException]]:
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FleshfitError(f"cannot reach a Dask scheduler at {address}") from error
    with client:
        yield from _drain(client.get_executor(pure=False), job, list(reversed(items)), _CLUSTER_BACKLOG)


def _on_processes(
    job: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[tuple[Item, Result | BaseException]]:
    waiting = list(reversed(items))
    context, threads = multiprocessing.get_context("spawn"), max(_cores() // workers, 1)
    while waiting:
        suspects = []
        with ProcessPoolExecutor(workers, context, _start_worker, (threads,)) as pool:
            for item, outcome in _drain(pool, job, waiting, workers):
                if not isinstance(outcome, BrokenProcessPool):
                    yield item, outcome
                elif len(items) == 1:
                    yield item, FleshfitError("its process died, perhaps for lack of memory")
                else:
                    suspects.append(item)
        # One death takes the whole pool with it; alone, only the job at fault dies again.
        for item in suspects:
            yield from _on_processes(job, [item], 1)


def _drain(
    executor: Executor, job: Callable[[Item], Result], waiting: list[Item], at_once: int
) -> Iterator[tuple[Item, Result | BaseException]]:
    """Take items off the end of `waiting` until none is left or the executor breaks."""
    running: dict[Future[Result], Item] = {}
    while True:
        try:
            while waiting and len(running) < at_once:
                running[executor.submit(job, waiting[-1])] = waiting[-1]
                waiting.pop()
        except BrokenProcessPool:
            at_once = 0
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.exception() or future.result()


def _start_worker(threads: int) -> None:
    from threadpoolctl import threadpool_limits

    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    threadpool_limits(threads)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A worker would otherwise outlive a killed run and race the next one."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
