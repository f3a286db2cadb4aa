"""Spreading one task's stream of work over several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
T = TypeVar("T")


def map_ahead(function: Callable[[Item], T], items: Iterable[Item], threads: int) -> Iterator[T]:
    """`map`, on so many threads: one draws the items, and the others call the function.

    Results and errors come in the items' order. Only a few items are held at a time.

    >>> list(map_ahead(abs, range(-2, 2), threads=2))
    [2, 1, 0, 1]
    """
    if threads == 1:
        yield from map(function, items)
        return
    source = iter(items)
    with ThreadPoolExecutor(threads - 1) as pool, ThreadPoolExecutor(1) as drawer:

        def start_next() -> Future[T] | None:
            for item in source:
                return pool.submit(function, item)
            return None

        waiting = deque(drawer.submit(start_next) for _ in range(threads + 1))
        while started := waiting.popleft().result():
            waiting.append(drawer.submit(start_next))
            yield started.result()


def drawn_ahead(items: Iterable[T], threads: int) -> Iterator[T]:
    """The same items. With a thread to spare, it draws the next few while the caller works."""
    return map_ahead(lambda item: item, items, min(threads, 2))
