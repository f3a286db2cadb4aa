"""Real servers as child processes, on loopback."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent
#: Only a broken test waits this long.
PATIENCE = 180
ACCESS_KEY, SECRET_KEY = "AKIALANGVARTESTKEY", "a-secret-that-no-file-or-log-may-hold"


def program(name):
    """Skips the test if the program is missing, unless CI has said that it must not be."""
    path = os.pathsep.join([str(ROOT / ".servers/bin"), os.environ["PATH"]])
    if found := shutil.which(name, path=path):
        return found
    message = f"{name} is not installed; .ci/install-servers installs the test servers"
    if os.environ.get("LANGVAR_TEST_SERVERS") == "required":
        pytest.fail(message)
    pytest.skip(message)


def wait_for(condition, *processes):
    """The condition's first true value. Fails if one of the processes ends first."""
    deadline = time.monotonic() + PATIENCE
    while True:
        ended = [process for process in processes if process.poll() is not None]
        if value := condition():
            return value
        assert not ended, f"{ended[0].args} ended early:\n{ended[0].output}"
        assert time.monotonic() < deadline, "".join(p.output[-3000:] for p in processes)
        time.sleep(0.02)


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [one.getsockname()[1] for one in sockets]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process(subprocess.Popen):
    """Runs in a folder of its own. Leaving the `with` block kills it and its children."""

    def __init__(self, command, folder, environment=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.log = folder / "log"
        variables = os.environ | {"TMPDIR": str(folder)} | (environment or {})
        with self.log.open("wb") as log:
            super().__init__(
                [str(word) for word in command],
                cwd=folder,
                env={name: value for name, value in variables.items() if value is not None},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                # A shell's background job ignores SIGINT, and so would its children.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def signal_all(self, number):
        """As a terminal does on Ctrl-C."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def __exit__(self, *_):
        self.signal_all(signal.SIGKILL)
        self.wait()


def aws_environment(port):
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        # botocore's own retries would hide whether those of s3fs work.
        "AWS_MAX_ATTEMPTS": "1",
    }


@contextlib.contextmanager
def seaweed(folder):
    """An S3 server, on which anyone may read the bucket `public`. Gives its port."""
    keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
    identities = [
        {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]},
        {"name": "anonymous", "actions": ["Read:public", "List:public"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = free_ports(len(names))
    flags = """-dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none
        -master.volumeSizeLimitMB=64 -volume.max=100 -volume.minFreeSpace=0 -filer
        -filer.localSocket=filer.sock -s3 -s3.port.iceberg=0 -s3.localSocket=s3.sock
        -s3.config=s3.json"""
    chosen = [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    with Process([program("weed"), "server", *flags.split(), *chosen], folder) as server:
        wait_for(lambda: listens(ports[0]), server)
        yield ports[0]


def make_certificates(folder):
    """A new authority and certificate. Gives the variables that make Dask use them."""
    program("openssl")
    subprocess.run([ROOT / "deploy/make-certificates", folder], check=True)
    prefix = "DASK_DISTRIBUTED__COMM__"
    variables = {f"{prefix}REQUIRE_ENCRYPTION": "True", f"{prefix}TLS__CA_FILE": f"{folder}/ca.pem"}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        variables[f"{prefix}TLS__{role}__CERT"] = f"{folder}/tls.crt"
        variables[f"{prefix}TLS__{role}__KEY"] = f"{folder}/tls.key"
    return variables


class Dask(contextlib.ExitStack):
    """`dask scheduler`, and `dask worker`s that each have their own working and scratch folder."""

    _LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")

    def __init__(self, folder, environment=None, protocol="tcp"):
        super().__init__()
        self.folder, self.environment = folder, environment or {}
        (port,) = free_ports(1)
        self.address, self.file = f"{protocol}://127.0.0.1:{port}", folder / "scheduler.json"
        flags = ["--protocol", protocol, "--port", port, "--scheduler-file", self.file]
        self.scheduler = self._start("scheduler", ["scheduler", *flags], {})

    def worker(self, name, *flags, **environment):
        command = ["worker", self.address, "--name", name, "--nthreads", 1, *flags]
        return self._start(name, command, environment)

    def _start(self, name, arguments, environment):
        command = [SCRIPTS / "dask", *arguments, *self._LOOPBACK]
        return self.enter_context(
            Process(command, self.folder / name, self.environment | environment)
        )
