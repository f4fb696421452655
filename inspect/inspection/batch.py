"""Work that is spread over the cores, and how it reports its progress."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Progress = Callable[[str, int, int], None]
"""Called with the stage, the steps done and the steps in all."""

Job = TypeVar("Job")
Done = TypeVar("Done")
Tool = TypeVar("Tool")


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def cores() -> int:
    """Those that this process may use, which may be fewer than the PC has."""
    return len(os.sched_getaffinity(0))


def on_every_core(
    work: Callable[[Job], Done], jobs: Sequence[Job], stage: str, progress: Progress
) -> Iterator[Done]:
    """Results in the order of the jobs, with only a few in memory at a time.

    Threads serve, as decoders and kernels release the GIL.
    """
    with ThreadPoolExecutor(cores()) as pool:
        ahead = 2 * cores()
        running: deque[Future[Done]] = deque(pool.submit(work, job) for job in jobs[:ahead])
        for done in range(len(jobs)):
            result = running.popleft().result()
            if done + ahead < len(jobs):
                running.append(pool.submit(work, jobs[done + ahead]))
            progress(stage, done + 1, len(jobs))
            yield result


def per_thread(make: Callable[[], Tool]) -> Callable[[], Tool]:
    """Inspectors and meters hold buffers, so each thread gets its own, on first use."""
    local = threading.local()

    def own() -> Tool:
        if not hasattr(local, "tool"):
            local.tool = make()
        tool: Tool = local.tool
        return tool

    return own
