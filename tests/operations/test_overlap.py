"""Two chains of stages at once: they share the cores, and fail as if one followed the other."""

import threading
import time

import pytest
from distributed import Client, Event

from langvar.errors import LangvarError
from langvar.runtime.cluster import Cluster
from langvar.runtime.progress import Progress
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from tests.operations.servers import PATIENCE


def context_on(threads, client=None):
    return Context(None, None, Cluster(client, threads), Progress())


def test_both_chains_run_at_once_on_no_more_than_the_cores():
    running, most, meeting = [], [], threading.Barrier(2, timeout=PATIENCE)

    def task(folder, item):
        running.append(item)
        most.append(len(running))
        time.sleep(0.01)
        running.remove(item)
        return -item

    def chain(items):
        def run(context):
            context.call("meet", lambda folder: meeting.wait())
            return context.map("work", task, items)

        return run

    first, second = context_on(2).overlap(chain(range(20)), chain(range(20, 40)))
    assert first + second == [-item for item in range(40)]
    assert max(most) == 2


def test_warnings_keep_the_order_of_the_chains():
    context, warned = context_on(2), threading.Event()

    def first(own):
        assert warned.wait(PATIENCE)
        own.warn("first")

    def second(own):
        own.warn("second")
        own.note("a note")
        warned.set()

    context.overlap(first, second)
    assert (context.summary.warnings, context.summary.notes) == (["first", "second"], ["a note"])


def fail_once(started):
    def chain(context):
        assert started.wait(PATIENCE)
        raise LangvarError("The first failed.")

    return chain


def test_a_failure_of_the_first_chain_ends_the_second_and_spares_the_cluster():
    context, started, went_on = context_on(2), threading.Event(), []

    def long_task(folder):
        started.set()
        for _ in cancellable()(range(200)):
            time.sleep(0.05)
        went_on.append(True)

    with pytest.raises(LangvarError, match="first failed"):
        context.overlap(fail_once(started), lambda own: own.call("long", long_task))
    assert not went_on
    assert context.call("again", lambda folder: 7) == 7


def test_it_also_ends_the_second_on_a_cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None, "set_as_default": False}
    with Client(n_workers=1, threads_per_worker=1, processes=False, **local) as client:
        started, release, went_on = Event("started", client), Event("release", client), []

        def second(own):
            own.call("long", lambda folder: (started.set(), release.wait(PATIENCE)))
            went_on.append(True)

        with pytest.raises(LangvarError, match="first failed"):
            context_on(1, client).overlap(fail_once(started), second)
        release.set()
    assert not went_on


def test_the_first_chain_finishes_before_a_failure_of_the_second_is_raised():
    failed, finished = threading.Event(), []

    def first(own):
        assert failed.wait(PATIENCE)
        finished.append(own.call("work", lambda folder: 7))

    def second(own):
        failed.set()
        raise LangvarError("The second failed.")

    with pytest.raises(LangvarError, match="second failed"):
        context_on(2).overlap(first, second)
    assert finished == [7]
