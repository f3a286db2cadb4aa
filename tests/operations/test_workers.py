"""Where and when tasks start, and what is said about a cluster that will not do."""

import contextlib
import os
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import dask
import pyarrow as pa
import pytest
from distributed import Client, Event, LocalCluster, get_worker

import langvar
from langvar.runtime import dispatch, watch, worker
from langvar.runtime.cluster import Cluster
from langvar.runtime.preflight import needs_of
from langvar.store.folder import Folder
from tests.operations import servers, study
from tests.operations.servers import PATIENCE, wait_for

GB = 10**9
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}


@contextlib.contextmanager
def in_process(workers=1, threads=1):
    cluster = LocalCluster(
        n_workers=workers, threads_per_worker=threads, memory_limit=0, processes=False, **LOOPBACK
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(dispatch, "POLL_SECONDS", 0.1)


def nothing(*_):
    return 0


started = []


def record(item):
    started.append(item)
    return -item


@pytest.mark.parametrize("count, as_bag", [(2, False), (120, False), (120, True)])
@pytest.mark.parametrize("on_client", [False, True])
def test_tasks_start_in_the_order_given(on_client, count, as_bag):
    started.clear()
    items = [7 * number % count for number in range(count)]
    with in_process() if on_client else contextlib.nullcontext() as client:
        results = Cluster(client, 1).map("train", record, items, nothing, nothing, as_bag)
    assert started == items and results == [-item for item in items]


def test_a_bag_gives_its_results_in_order():
    with in_process(workers=2) as client:
        results = Cluster(client, 1).map("bag", record, range(30), nothing, nothing, as_bag=True)
    assert results == [-item for item in range(30)]


def test_the_largest_model_starts_first(corpus, tmp_path, monkeypatch):
    run_task, sizes = worker.run_task, []

    def noting(function, stage, work):
        if stage.startswith("train"):
            sizes.append(work[0].sample.tokens)
        return run_task(function, stage, work)

    monkeypatch.setattr(worker, "run_task", noting)
    study.run(corpus, tmp_path, cores=1, until="vectors")
    assert len(set(sizes)) > 1 and sizes == sorted(sizes, reverse=True)


def test_as_many_run_at_once_as_fit_and_no_more(monkeypatch):
    monkeypatch.setattr(worker, "machine_memory", lambda: 10 * GB)
    pair, running, most = threading.Barrier(2, timeout=PATIENCE), [], []

    def task(item):
        running.append(item)
        pair.wait()
        time.sleep(0.05)  # Room for a third to start wrongly.
        most.append(len(running))
        running.remove(item)

    Cluster(None, 4).map("train", task, range(8), lambda _: 3 * GB, nothing)
    assert max(most) == 2
    with pytest.raises(langvar.LangvarError, match=r"train stage needs 10\.24 GiB"):
        Cluster(None, 4).map("train", task, [1], lambda _: 11 * GB, nothing)


def allocate(size):
    return len(bytearray(size))


@pytest.mark.parametrize("on_client", [False, True])
def test_running_out_of_memory_is_explained(on_client):
    where = r"Worker 0 \(\S+\)" if on_client else "This machine"
    with (
        in_process() if on_client else contextlib.nullcontext() as client,
        pytest.raises(langvar.LangvarError, match=f"{where} ran out of memory in the train stage"),
    ):
        Cluster(client, 1).map("train", allocate, [1 << 60], nothing, nothing)


def test_a_stage_in_which_nothing_ends_says_who_is_at_work(notes, monkeypatch):
    monkeypatch.setattr(dispatch, "QUIET_SECONDS", 0.1)
    with in_process() as client, ThreadPoolExecutor(1) as background:
        hung = Event(client=client)
        done = background.submit(
            Cluster(client, 1).map, "train", Event.wait, [hung], nothing, nothing
        )
        wait_for(lambda: done.done() or "train: 1 to go. At work: 0 (tcp" in notes.text)
        hung.set()
    assert done.result() == [True]


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with (
        servers.Dask(tmp_path_factory.mktemp("dask")) as cluster,
        Client(cluster.address, timeout=PATIENCE, set_as_default=False) as cluster.client,
    ):
        yield cluster


@pytest.fixture
def cluster(scheduler):
    """A scheduler with no workers, and a thread to run something on meanwhile."""
    wait_for(lambda: not scheduler.client.nthreads())
    scheduler.background = ThreadPoolExecutor(1)
    yield scheduler
    scheduler.background.shutdown(wait=False)


def test_a_run_waits_for_a_worker_and_outlives_it(cluster, corpus, expected, tmp_path, notes):
    run = cluster.background.submit(study.run, corpus, tmp_path, scheduler=cluster.address)
    wait_for(lambda: "Waiting for a first worker" in notes.text)
    with cluster.worker("early", "--no-nanny") as early:
        wait_for(lambda: "tokenize: 3 tasks" in notes.text, early)
        notes.clear()
    wait_for(lambda: "Waiting for a" in notes.text)
    many_threads = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "4")
    with cluster.worker("late", "--no-nanny", **many_threads):
        run.result(PATIENCE)
        assert cluster.client.submit(lambda: pa.cpu_count()).result() == 1
    assert study.tables(tmp_path) == expected


def test_large_tasks_go_to_large_workers_or_are_refused(cluster, tmp_path, notes):
    hold = tmp_path / "hold"

    def name(size):
        while size > GB and hold.exists():
            hold.write_text(get_worker().name)
            time.sleep(0.02)
        return get_worker().name

    def names(sizes, as_bag=False):
        return Cluster(cluster.client, 1).map("train", name, sizes, int, nothing, as_bag)

    sizes = [5 * GB] * 6 + [GB // 10] * 6
    with cluster.worker("small", "--no-nanny", "--memory-limit=2GB"):
        cluster.client.wait_for_workers(1, PATIENCE)
        with pytest.raises(langvar.LangvarError, match=r"6\.65 GiB .* small \(tcp.* 1\.86 GiB"):
            names(sizes)
        with cluster.worker("large", "--no-nanny", "--memory-limit=8GB") as large:
            cluster.client.wait_for_workers(2, PATIENCE)
            for as_bag in (False, True):
                assert names(sizes, as_bag)[:6] == ["large"] * 6
            hold.touch()
            found = cluster.background.submit(names, sizes)
            wait_for(hold.read_text, large)
        hold.unlink()
        wait_for(lambda: "Waiting for a worker with 6.65 GiB" in notes.text)
        with cluster.worker("next", "--no-nanny", "--memory-limit=8GB"):
            assert found.result(PATIENCE)[:6] == ["next"] * 6


#: A worker whose disk is its own, as far as one folder goes.
ELSEWHERE = """
from fsspec.implementations.local import LocalFileSystem
def dask_setup(_):
    strip = LocalFileSystem._strip_protocol
    LocalFileSystem._strip_protocol = staticmethod(lambda path: strip(path).replace({!r}, "own"))
"""
OLDER = "import langvar.version\nlangvar.version.__version__ = '0.0.0'\ndef dask_setup(_): pass"
OTHER_PYTHON = "import sys\nsys.hexversion = 0x030900F0\ndef dask_setup(_): pass"
WITHOUT = "import sys\nsys.modules['langvar'] = None\ndef dask_setup(_): pass"


def test_each_worker_is_named_with_what_it_lacks(cluster, corpus, tmp_path):
    out = tmp_path / "out"
    scripts = {
        "older": OLDER,
        "bare": WITHOUT,
        "other": OTHER_PYTHON,
        "blind": ELSEWHERE.format(str(corpus)),
        "apart": ELSEWHERE.format(str(out)),
    }
    with contextlib.ExitStack() as stack:
        for name, script in scripts.items():
            stack.enter_context(cluster.worker(name, "--no-nanny", "--preload", script))
        cluster.client.wait_for_workers(len(scripts), PATIENCE)
        with pytest.raises(langvar.LangvarError) as refusal:
            study.run(corpus, out, cluster.client)
    refusal.match(rf"older \(\S+\) has langvar 0\.0\.0, .* needs version {langvar.__version__}")
    refusal.match(r"other \(\S+\) has Python 3\.9, and this run needs Python 3\.1\d")
    refusal.match(r"bare \(\S+\) has no langvar")
    refusal.match(rf"blind \(\S+\) cannot read the input {corpus}")
    refusal.match(rf"apart \(\S+\) does not see the run in {out}")
    assert not list(out.iterdir())


def test_a_worker_that_joins_late_is_checked_too(cluster, tmp_path):
    (tmp_path / "claim").touch()
    fit = Cluster(cluster.client, 1)
    with cluster.worker("first", "--no-nanny"):
        fit.admit(needs_of(Folder(str(tmp_path)), "claim", [], anonymous=False))
    for script in (OLDER, WITHOUT, OTHER_PYTHON):
        wait_for(lambda: not cluster.client.nthreads())
        with (
            cluster.worker("newcomer", "--no-nanny", "--preload", script),
            pytest.raises(
                langvar.LangvarError, match=r"newcomer \(\S+\) has .*, and this run needs"
            ),
        ):
            cluster.background.submit(fit.map, "train", abs, [1], nothing, nothing).result(PATIENCE)


@pytest.mark.parametrize("moment", ["check", "task"])
def test_a_frozen_worker_is_named_and_left_behind(cluster, tmp_path, notes, moment):
    def name(_):
        if get_worker().name == "frozen":
            os.kill(os.getpid(), signal.SIGSTOP)
        return get_worker().name

    (tmp_path / "claim").touch()
    with (
        cluster.worker("frozen", "--no-nanny") as frozen,
        cluster.worker("sound", "--no-nanny"),
        dask.config.set({watch.TIMEOUT_KEY: "3s"}),
    ):
        cluster.client.wait_for_workers(2, PATIENCE)
        if moment == "check":
            frozen.send_signal(signal.SIGSTOP)
        both = Cluster(cluster.client, 1)
        both.admit(needs_of(Folder(str(tmp_path)), "claim", [], anonymous=False))
        assert both.map("train", name, range(4), nothing, nothing) == ["sound"] * 4
    assert re.search(r"(?s)frozen \(\S+\) has been silent.*without worker frozen", notes.text)


def test_a_pause_of_the_whole_cluster_is_no_workers_silence(monkeypatch):
    said, client = [], mock.Mock()
    watching = watch.Watch(client, said.append)
    still = watch.Worker("at", "still", 1, None, 0, 0.0, is_paused=False, is_busy=True)

    def look(*moments):
        for moment in moments:
            monkeypatch.setattr(watch, "time", mock.Mock(monotonic=lambda now=moment: now))
            watching._look([still])

    look(0, 2, 500, 502)
    assert not said and not client.sync.called
    look(*range(504, 564, 2))
    assert len(said) == 2 and client.sync.call_args.kwargs["workers"] == ["at"]


def test_a_task_that_keeps_killing_workers_is_explained(tmp_path):
    environment = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    with servers.Dask(tmp_path, environment) as cluster:
        cluster.worker("doomed", "--no-nanny")
        with (
            Client(cluster.address, timeout=PATIENCE, set_as_default=False) as client,
            pytest.raises(
                langvar.LangvarError, match=r"Workers kept dying .* train stage.* memory"
            ),
        ):
            Cluster(client, 1).map("train", os._exit, [1], nothing, nothing)


def test_a_scheduler_that_dies_is_explained(corpus, tmp_path):
    with servers.Dask(tmp_path) as cluster:
        cluster.worker("only", "--no-nanny")
        wait_for(lambda: "Register worker" in cluster.scheduler.output, cluster.scheduler)
        flags = [
            "--scheduler",
            cluster.file,
            "--set=train.epochs=100000000",
            "--set=controls=false",
        ]
        brief = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
        with study.start(corpus, tmp_path / "out", tmp_path, *flags, environment=brief) as run:
            wait_for(lambda: "train: " in run.output, run)
            cluster.scheduler.kill()
            assert run.wait(PATIENCE) == 1
    assert "The Dask scheduler went away" in run.output and "Traceback" not in run.output


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ("tcp://127.0.0.1:PORT", "Cannot reach a Dask scheduler at tcp://127.0.0.1"),
        ("absent.json", "There is no scheduler file"),
        ("empty.json", "There is no scheduler file"),
        ("tls://me:hunter2@127.0.0.1:PORT", "holds credentials"),
    ],
)
def test_a_wrong_scheduler_is_explained(where, said, corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.json").write_text("{}")
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}),
        pytest.raises(langvar.LangvarError, match=said) as refusal,
    ):
        study.run(corpus, "out", scheduler=where.replace("PORT", str(*servers.free_ports(1))))
    assert "hunter2" not in str(refusal.value) and not study.files(tmp_path / "out")


def test_the_users_client_stays_open_and_a_closed_one_is_refused(corpus, tmp_path):
    with in_process() as client:
        study.run(corpus, tmp_path, client, until="tokens")
        assert client.submit(abs, -1).result() == 1
    with pytest.raises(langvar.LangvarError, match=r"must be an open distributed\.Client"):
        study.run(corpus, tmp_path, client)
