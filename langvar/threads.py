"""Spreading one task's stream of work over several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")

_DRAWN_AHEAD = 6


def drawn_ahead(items: Iterable[T], threads: int) -> Iterator[T]:
    """The same items, of which none is None. A thread to spare draws the next few meanwhile.

    >>> list(drawn_ahead(range(3), threads=2))
    [0, 1, 2]
    """
    source = iter(items)
    if threads == 1:
        yield from source
        return
    with ThreadPoolExecutor(1) as drawer:
        draw = partial(next, source, None)
        waiting = deque(drawer.submit(draw) for _ in range(_DRAWN_AHEAD))
        while (item := waiting.popleft().result()) is not None:
            waiting.append(drawer.submit(draw))
            yield item


def relay(items: Iterable[Any], steps: Sequence[Callable[[Any], Any]], threads: int) -> None:
    """Each thread draws an item and carries it through the steps, so it stays in one core's cache.

    A step gets what the one before it gave, one item at a time and in their order. No item is
    None. The error that is raised is that of the earliest item.

    >>> found = []
    >>> relay("123", [int, found.append], threads=2)
    >>> found
    [1, 2, 3]
    """
    source, numbers = iter(items), count()
    drawing, *turns = (Lock() for _ in range(len(steps) + 1))
    errors: dict[int, BaseException] = {}

    def carry_one() -> bool:
        held = drawing
        held.acquire()
        number = next(numbers)
        try:
            if errors or (item := next(source, None)) is None:
                return False
            for step, turn in zip(steps, turns, strict=True):
                turn.acquire()  # Before the last is let go, so that no item overtakes another.
                held.release()
                held = turn
                if min(errors.copy(), default=number) < number:
                    break
                item = step(item)
        except BaseException as error:
            errors[number] = error
        finally:
            held.release()
        return True

    def carry_all() -> None:
        while carry_one():
            pass

    with ThreadPoolExecutor(threads) as pool:
        for _ in range(threads - 1):
            pool.submit(carry_all)
        carry_all()
    if errors:
        raise errors[min(errors)]
