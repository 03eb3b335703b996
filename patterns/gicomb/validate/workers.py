"""Runs one job on many items, on all cores."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing import current_process
from typing import Any, TypeVar

from gicomb.workers import cores, process_pool

T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def workers(
    job: Callable[[T], R], jobs: int | None
) -> Iterator[Callable[[Sequence[T]], Iterator[R]]]:
    """Gives a function that maps the job over items, in order.

    Workers inherit the job, so only items and results are copied.
    """
    if (count := jobs or cores()) < 2:
        yield partial(map, job)
        return
    with process_pool(count, partial(_start, job), "fork") as pool:
        yield partial(pool.map, _work)


def in_parallel(job: Callable[[T], R], items: Sequence[T], jobs: int | None) -> Iterator[R]:
    with workers(job, max(1, min(jobs or cores(), len(items)))) as run:
        yield from run(items)


def _start(job: Callable[[Any], Any]) -> None:
    vars(current_process())["job"] = job


def _work(item: Any) -> Any:
    return vars(current_process())["job"](item)
