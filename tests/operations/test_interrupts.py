"""Ctrl-C ends a run, wherever it lands."""

import shutil
import signal
import sys
import time

import pytest

from langvar.runtime.cluster import Cluster
from langvar.runtime.worker import cancellable
from tests.operations import study
from tests.operations.servers import PATIENCE, Process, wait_for

IN_A_FINALIZER = """
import signal, time
from langvar import api, cli

class Finalized:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def execute(*_):
    Finalized()
    for _ in range(200):
        time.sleep(0.1)
    raise SystemExit("The run went on.")

api.execute = execute
cli.main()
"""


@pytest.mark.parametrize("scheduler", ["threads", "processes"])
def test_ctrl_c_ends_long_training(corpus, finished, expected, tmp_path, scheduler):
    out = shutil.copytree(finished, tmp_path / "out")
    flags = ["--set=train.epochs=100000000", "--scheduler", scheduler, "--cores=1"]
    with study.start(corpus, out, tmp_path, *flags) as run:
        wait_for(lambda: "train: " in run.output, run)
        run.signal_all(signal.SIGINT)
        assert run.wait(PATIENCE) == 130
    assert "run the same command" in run.output and "Traceback" not in run.output
    assert study.tables(out) == expected, "The earlier run stays whole."
    assert not list(out.glob(".*"))


def test_a_signal_that_does_not_wake_the_main_thread(request):
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGUSR1, before))
    went_on = []

    def task(item):
        time.sleep(0.2)  # Room for the main thread to start waiting.
        signal.raise_signal(signal.SIGUSR1)  # It goes to this thread.
        for _ in cancellable()(range(200)):
            time.sleep(0.1)
        went_on.append(item)

    with pytest.raises(KeyboardInterrupt):
        Cluster(None, 1).map("train", task, [1], lambda _: 0, lambda: None)
    assert not went_on


def test_a_signal_in_a_finalizer(tmp_path):
    command = [sys.executable, "-c", IN_A_FINALIZER, "run", "in", "--by=year", "--out=out"]
    with Process(command, tmp_path) as run:
        assert run.wait(PATIENCE) == 130, run.output
    assert "Traceback" not in run.output
