"""Separate workers over TLS, sharing nothing but S3, give the tables that one thread gives."""

import random
import re
import shutil
import signal
import threading
from pathlib import Path

import pytest
from distributed import Client, Security

import langvar
from tests.operations import servers, study
from tests.operations.servers import PATIENCE, ROOT, wait_for

INPUTS = "s3://private/corpus"
METHOD = "DASK_DISTRIBUTED__WORKER__MULTIPROCESSING_METHOD"
RESTART = """
from distributed.utils import get_mp_context
get_mp_context().set_forkserver_preload(["distributed", "tests.operations.warm_start"])
def dask_setup(_): pass
"""


@pytest.fixture(scope="module")
def cluster(s3_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    environment = servers.make_certificates(folder / "tls")
    environment |= servers.aws_environment(s3_server.server_port)
    with servers.Dask(folder, environment, "tls") as cluster:
        cluster.deaths = folder / "deaths"
        preload = ["--preload", Path(__file__).with_name("dying.py"), "--preload-nanny", RESTART]
        variables = {"DEATHS": str(cluster.deaths), METHOD: "forkserver", "PYTHONPATH": str(ROOT)}
        cluster.workers = [cluster.worker(name, *preload, **variables) for name in "ab"]
        security = Security(
            require_encryption=True,
            tls_ca_file=f"{folder}/tls/ca.pem",
            tls_client_cert=f"{folder}/tls/tls.crt",
            tls_client_key=f"{folder}/tls/tls.key",
        )
        with Client(
            cluster.address, security=security, timeout=PATIENCE, set_as_default=False
        ) as cluster.client:
            cluster.client.wait_for_workers(2, PATIENCE)
            yield cluster


def start(cluster, out, folder, *flags, **environment):
    flags = flags or ("--scheduler", cluster.address)
    return study.start(INPUTS, out, folder, *flags, environment=cluster.environment | environment)


def test_a_local_cluster_gives_the_same_tables(corpus, expected, tmp_path):
    with study.start(
        corpus, tmp_path / "out", tmp_path, "--scheduler=processes", "--cores=2"
    ) as run:
        assert run.wait(PATIENCE) == 0, run.output
    assert "Traceback" not in run.output
    assert study.tables(tmp_path / "out") == expected


def test_workers_over_tls_give_the_same_tables_with_few_requests_and_keep_secrets(
    cluster, s3, s3_out, expected, tmp_path
):
    s3_out += "/odd [name]"
    with start(cluster, s3_out, tmp_path, "--scheduler", cluster.file) as run:
        assert run.wait(PATIENCE) == 0, run.output
    requests, stored = len(s3.requests), study.files(s3_out)
    outputs = sum(study.redone(langvar.open(s3_out)).values())
    assert len(stored) < 10 * outputs and requests < 40 * outputs
    assert study.tables(s3_out) == expected
    executed = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(executed) == 2 and all(executed.values())

    logs = [process.output.encode() for process in (run, cluster.scheduler, *cluster.workers)]
    private_key = (cluster.folder / "tls/tls.key").read_text().splitlines()[2]
    for secret in (servers.ACCESS_KEY, servers.SECRET_KEY, private_key):
        assert not any(secret.encode() in text for text in [*logs, *stored.values()])

    result, before = langvar.open(s3_out), sum(executed.values())
    pair = result.slices["slice"][:2].tolist()
    s3.requests.clear()
    assert result.study("the *", client=cluster.client).pairs.equals(result.study("the *").pairs)
    assert result.keyness(*pair, client=cluster.client).equals(result.keyness(*pair))
    executed = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) > before and {verb for verb, _ in s3.requests} <= {"GET", "HEAD"}


def test_a_worker_killed_in_each_stage(cluster, s3_out, expected, notes):
    cluster.deaths.mkdir()
    try:
        study.run(INPUTS, s3_out, cluster.client)
        killed = {path.name for path in cluster.deaths.iterdir()}
    finally:
        shutil.rmtree(cluster.deaths)
    assert killed >= {"count", "tokenize", "partition", "controls", "train", "compare", "words"}
    assert study.tables(s3_out) == expected
    assert re.search(r"Worker [ab] \(\S+\) has left or was killed", notes.text)
    attempts = [name.split("/")[2:4] for name in study.files(s3_out) if "/part-0" in name]
    assert len(attempts) == 3, "What the dead workers wrote is swept away."


def test_the_client_killed_at_random_moments(cluster, s3, s3_out, expected_light, tmp_path):
    chance = random.Random(1)
    for attempt in range(3):
        s3.requests.clear()
        writes = chance.randint(5, 25)
        flags = ["--scheduler", cluster.address, *study.flags(study.LIGHT)]
        with start(cluster, s3_out, tmp_path / str(attempt), *flags) as run:
            wait_for(lambda n=writes: sum(method == "PUT" for method, _ in s3.requests) > n, run)
        assert "Waiting up to" not in run.output, "A dead process's lock is taken at once."
        with pytest.raises(langvar.LangvarError, match="unfinished"):
            langvar.open(s3_out)
    result = study.run_light(INPUTS, s3_out, cluster.client)
    assert study.tables(s3_out) == expected_light
    assert result.summary["tasks"]["train"]["reused"] > 0


def test_s3_briefly_away(cluster, s3, s3_out, expected_light):
    """Once each while inputs are read, parts are stored, models are stored, and tables are."""
    moments = ["GET /private/corpus", "PUT .*/part-0", "PUT .*/vectors/c", "PUT .*/words.csv"]
    faults, away, failed = ["drop", 503, 500, "drop"], [], []

    def fault(method, path):
        if moments and re.match(moments[0], f"{method} {path}"):
            del moments[0]
            away.append(faults.pop())
            threading.Timer(0.7, away.clear).start()
        failed.extend(now := away[:1])
        return now[0] if now else None

    s3.fault = fault
    study.run_light(INPUTS, s3_out, cluster.client)
    assert not moments and set(failed) == {"drop", 500, 503}
    s3.fault = None
    assert study.tables(s3_out) == expected_light


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_tasks_and_frees_the_folder(cluster, s3_out, tmp_path, number):
    def running():
        found = cluster.client.run(
            lambda dask_worker: [str(t.key) for t in dask_worker.state.executing]
        )
        return [key for keys in found.values() for key in keys]

    endless = [
        "--scheduler",
        cluster.address,
        "--set=train.epochs=100000000",
        "--set=controls=false",
    ]
    with start(cluster, s3_out, tmp_path, *endless) as run:
        wait_for(lambda: any("train" in key for key in running()), run)
        run.send_signal(number)
        assert run.wait(PATIENCE) == 130
    assert "run the same command" in run.output and "Traceback" not in run.output
    wait_for(lambda: not running())
    assert not [name for name in study.files(s3_out) if ".langvar-lock" in name]


@pytest.mark.parametrize("stranger", ["no certificate", "another authority"])
def test_the_scheduler_is_closed_to_strangers(cluster, corpus, tmp_path, stranger):
    environment = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
    if stranger == "another authority":
        environment |= servers.make_certificates(tmp_path / "tls")
        environment["DASK_DISTRIBUTED__COMM__TLS__CA_FILE"] = f"{cluster.folder}/tls/ca.pem"
    flags = ["--scheduler", cluster.address]
    with study.start(corpus, tmp_path / "out", tmp_path, *flags, environment=environment) as run:
        assert run.wait(PATIENCE) == 1
    assert f"Cannot reach a Dask scheduler at {cluster.address}" in run.output
    assert "TLS__CA_FILE" in run.output and "Traceback" not in run.output
