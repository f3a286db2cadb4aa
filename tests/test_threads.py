import itertools
import threading
import time

import numpy as np
import pytest

from langvar.threads import drawn_ahead, relay


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_step_sees_every_item_in_order_on_the_thread_that_drew_it(threads):
    pauses, seen = np.random.default_rng(0).choice([0, 0, 0.002], (3, 200)), [[], [], []]

    def step(number):
        def take(item):
            time.sleep(pauses[number, item[0]])
            seen[number].append((item[0], item[1] == threading.get_ident()))
            return item

        return take

    relay(((n, threading.get_ident()) for n in range(200)), list(map(step, range(3))), threads)
    assert seen == [[(n, True) for n in range(200)]] * 3


def test_the_earliest_item_gives_the_error_although_a_later_one_fails_sooner():
    later_failed, done = threading.Event(), []

    def items():
        yield from range(5)
        later_failed.set()
        raise OSError("later")

    def last_step(item):
        if item == 3:
            assert later_failed.wait(60)
            time.sleep(0.05)
            raise ValueError("earlier")
        done.append(item)

    with pytest.raises(ValueError, match="earlier"):
        relay(items(), [abs, last_step], threads=3)
    assert done == [0, 1, 2]


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_stops_endless_input_and_its_threads(threads):
    before, items = set(threading.enumerate()), itertools.count(-9)
    with pytest.raises(ZeroDivisionError):
        relay(items, [lambda n: 1 / n, abs], threads)
    assert next(items) <= threads and set(threading.enumerate()) <= before


def test_items_that_were_drawn_before_an_error_come_before_it():
    found = []
    with pytest.raises(ZeroDivisionError):
        found.extend(drawn_ahead((6 // n for n in (3, 2, 1, 0, 1)), threads=2))
    assert found == [2, 3, 6]
