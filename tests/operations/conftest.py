import logging
import os
import secrets

import pytest
import s3fs

from tests.operations import servers, study
from tests.operations.proxy import Proxy


@pytest.fixture(scope="package", autouse=True)
def _no_real_services():
    """Whatever this machine is set up for, S3 is a closed port on loopback until a test says."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "DASK_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in servers.aws_environment(*servers.free_ports(1)).items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for number in range(3):
        study.write_month(folder, number)
    return folder


@pytest.fixture(scope="session")
def finished(corpus, tmp_path_factory):
    """The study, run undisturbed on one thread and on disk."""
    out = tmp_path_factory.mktemp("finished")
    study.run(corpus, out, cores=1)
    return out


@pytest.fixture(scope="session")
def expected(finished):
    return study.tables(finished)


@pytest.fixture(scope="session")
def finished_light(corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("light")
    study.run_light(corpus, out, cores=1)
    return out


@pytest.fixture(scope="session")
def expected_light(finished_light):
    return study.tables(finished_light)


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "langvar")
    return caplog


@pytest.fixture(scope="session")
def s3_server(corpus, tmp_path_factory):
    """S3 behind a proxy, with the corpus in s3://public/corpus and s3://private/corpus."""
    with servers.seaweed(tmp_path_factory.mktemp("s3")) as port, Proxy(port) as proxy:
        admin = s3fs.S3FileSystem(
            key=servers.ACCESS_KEY,
            secret=servers.SECRET_KEY,
            endpoint_url=f"http://127.0.0.1:{port}",
            # The server takes connections some seconds before it can store anything.
            config_kwargs={"read_timeout": servers.PATIENCE, "retries": {"max_attempts": 9}},
        )
        for bucket in ("public", "private"):
            admin.mkdir(bucket)
            admin.put(f"{corpus}/", f"{bucket}/corpus/", recursive=True)
        yield proxy
        proxy.shutdown()


@pytest.fixture
def s3(s3_server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{s3_server.server_port}")
    s3_server.requests.clear()
    yield s3_server
    s3_server.fault = s3_server.policy = None


@pytest.fixture
def s3_out(s3):
    return f"s3://private/run-{secrets.token_hex(4)}"
