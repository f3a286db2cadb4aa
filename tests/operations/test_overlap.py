"""Two chains of stages at once: they share the cores, and fail as if one followed the other."""

import contextlib
import threading
import time

import pytest

from langvar.errors import LangvarError
from langvar.runtime.cluster import Cluster
from langvar.runtime.progress import Progress
from langvar.runtime.worker import cancellable
from langvar.stages.context import Context
from tests.operations.servers import PATIENCE
from tests.operations.test_workers import in_process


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


#: Workers in this process see these too.
STARTED, WENT_ON = threading.Event(), threading.Event()


def long_task(folder):
    STARTED.set()
    for _ in cancellable()(range(200)):
        time.sleep(0.05)
    WENT_ON.set()


def fail_once_started(context):
    assert STARTED.wait(PATIENCE)
    raise LangvarError("The first failed.")


@pytest.mark.parametrize("cluster", [contextlib.nullcontext, in_process])
def test_a_failure_of_the_first_chain_ends_the_second_and_spares_the_cluster(cluster):
    STARTED.clear()
    with cluster() as client:
        context = context_on(2, client)
        with pytest.raises(LangvarError, match="first failed"):
            context.overlap(fail_once_started, lambda own: own.call("long", long_task))
        assert context.call("again", str) == "None"
    assert not WENT_ON.is_set()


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
