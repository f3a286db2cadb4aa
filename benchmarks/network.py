"""An S3 server, a scheduler, and workers that each have a network namespace of their own.

All of it lives inside one more namespace, so nothing reaches or changes the machine's network.
"""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections import Counter
from collections.abc import Callable
from pathlib import Path

HOST, S3_PORT, METRICS_PORT = "10.77.0.1", 8333, 9324
SCHEDULER = f"tcp://{HOST}:8786"
AWS = {
    "AWS_ENDPOINT_URL": f"http://{HOST}:{S3_PORT}",
    "AWS_ACCESS_KEY_ID": "benchmark",
    "AWS_SECRET_ACCESS_KEY": "benchmark-secret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
_INSIDE = "LANGVAR_BENCHMARK_NAMESPACE"


def enter_namespace() -> None:
    """Start this command again in a network of its own, with its own S3 settings."""
    if _INSIDE not in os.environ:
        kept = {k: v for k, v in os.environ.items() if not re.match("AWS_|.*_PROXY$", k.upper())}
        command = ["unshare", "--user", "--map-root-user", "--net", sys.executable]
        os.execvpe("unshare", [*command, *sys.orig_argv[1:]], kept | AWS | {_INSIDE: "1"})
    ip(
        "link set lo up",
        "link add hub type bridge",
        f"addr add {HOST}/24 dev hub",
        "link set hub up",
    )


def ip(*commands: str) -> None:
    for command in commands:
        subprocess.run(["ip", *command.split()], check=True)


def wait_for(condition: Callable[[], object], process: subprocess.Popen) -> None:
    while not condition():
        if process.poll() is not None:
            raise SystemExit(f"{process.args} ended early")
        time.sleep(0.1)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Servers(contextlib.ExitStack):
    """Each process has a folder for its log and its temporary files, and is killed at the end."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def start(self, name: str, command: list[str], **options: object) -> subprocess.Popen:
        (own := self.folder / name).mkdir()
        log = self.enter_context((own / "log").open("wb"))
        environment = os.environ | {"TMPDIR": str(own)}
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log, **options)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def s3(self) -> subprocess.Popen:
        path = os.pathsep.join(
            [str(Path(__file__).parents[1] / ".servers/bin"), os.environ["PATH"]]
        )
        if not (weed := shutil.which("weed", path=path)):
            raise SystemExit("SeaweedFS is missing; .ci/install-servers installs it.")
        flags = f"""-dir=. -ip={HOST} -ip.bind={HOST} -master.telemetry=false -master.peers=none
            -master.volumeSizeLimitMB=4000 -volume.max=100 -volume.minFreeSpace=0 -filer
            -filer.localSocket=filer.sock -s3 -s3.port={S3_PORT} -s3.port.iceberg=0
            -s3.localSocket=s3.sock -metricsPort={METRICS_PORT}"""
        server = self.start("s3", [weed, "server", *flags.split()], cwd=self.folder / "s3")
        wait_for(lambda: _listens(S3_PORT), server)
        return server

    def scheduler(self) -> subprocess.Popen:
        return self.start("scheduler", _dask("scheduler", f"--host={HOST}"))

    def worker(self, number: int, memory: str) -> subprocess.Popen:
        """It waits until its namespace has been given one end of a link to the hub."""
        name, address = f"worker{number}", f"10.77.0.{number + 10}"
        script = (
            f"read _; ip link set lo up; ip addr add {address}/24 dev own{number}; "
            f'ip link set own{number} up; exec "$@"'
        )
        flags = f"--host={address} --name={name} --nthreads=1 --no-nanny --memory-limit={memory}"
        dask = _dask("worker", SCHEDULER, *flags.split())
        command = ["unshare", "--net", "sh", "-ec", script, "sh", *dask]
        worker = self.start(name, command, stdin=subprocess.PIPE)
        outer = os.readlink("/proc/self/ns/net")
        wait_for(lambda: os.readlink(f"/proc/{worker.pid}/ns/net") != outer, worker)
        ip(
            f"link add {name} type veth peer name own{number} netns {worker.pid}",
            f"link set {name} master hub up",
        )
        worker.stdin.write(b"\n")
        worker.stdin.close()
        return worker


def _dask(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "dask", *arguments, "--no-dashboard"]


def s3_requests() -> Counter[str]:
    """By kind, as the server has counted them so far."""
    with urllib.request.urlopen(f"http://{HOST}:{METRICS_PORT}/metrics") as response:
        lines = re.findall(r's3_request_total{.*type="(\w+)"} (\S+)', response.read().decode())
    return sum((Counter({kind: int(float(count))}) for kind, count in lines), Counter())
