"""Getting a Dask client: the user's own, a local cluster's, or one for an address or a file."""

import contextlib
import json
import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask
from dask.utils import parse_timedelta
from distributed import Client, LocalCluster, Security
from distributed.comm import connect
from distributed.utils import LoopRunner

from langvar.errors import LangvarError
from langvar.job import check_scheduler
from langvar.runtime.worker import machine_memory

#: A local worker with less could not run a partitioning task.
_LEAST_WORKER_MEMORY = 2_000_000_000
#: With Dask's own setting, glibc maps fresh pages for every block of input, which is slow.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": 16 << 20, "MALLOC_TRIM_THRESHOLD_": 64 << 20}
#: A terminal sends Ctrl-C to the workers too. It is for the client to stop them.
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"
_TLS = (
    "For TLS, give a tls:// address, and set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
    "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
)


@contextlib.contextmanager
def open_client(scheduler: str, cores: int, client: Any) -> Iterator[Any]:
    """The user's `client` is left as it is. Any other is closed afterwards."""
    if client is not None:
        if not isinstance(client, Client) or client.asynchronous or client.status != "running":
            raise LangvarError(
                "client must be an open distributed.Client that is not asynchronous, "
                "such as Client(cluster)."
            )
        yield client
        return
    check_scheduler(scheduler)
    with _quiet(), contextlib.ExitStack() as stack:
        if scheduler == "processes":
            cluster = stack.enter_context(_local_cluster(cores))
            yield stack.enter_context(Client(cluster, set_as_default=False))
        else:
            yield stack.enter_context(_remote_client(scheduler))


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each failure that the run goes on to explain."""
    with contextlib.ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            if logger.level != logging.DEBUG:
                stack.callback(logger.setLevel, logger.level)
                logger.setLevel(logging.CRITICAL + 1)
        yield


def _local_cluster(cores: int) -> Any:
    memory = machine_memory()
    workers = max(min(cores, memory // _LEAST_WORKER_MEMORY), 1)
    key = "distributed.nanny.pre-spawn-environ"
    with dask.config.set({key: dask.config.get(key) | _ALLOCATOR}):
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory // workers,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
            preload=[_IGNORE_CTRL_C],
        )


def _remote_client(scheduler: str) -> Any:
    timeout = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    address = _read_address(scheduler, timeout) if scheduler.endswith(".json") else scheduler
    if "@" in address:
        raise LangvarError(
            f"The scheduler's address holds credentials, which Dask does not use. {_TLS}"
        )
    try:
        # A Client that fails to start hangs when it is collected, so a bare connection goes first.
        LoopRunner().run_sync(_check_reachable, address, timeout)
        return Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise LangvarError(
            f"Cannot reach a Dask scheduler at {address} ({error.__cause__ or error}). "
            f"Check the address, or use --scheduler threads. {_TLS}"
        ) from None


async def _check_reachable(address: str, timeout: float) -> None:
    connection = await connect(address, timeout, **Security().get_connection_args("client"))
    await connection.close()


def _read_address(path: str, seconds: float) -> str:
    """A scheduler that is starting writes its file soon. Dask would wait for it for ever."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return str(json.loads(Path(path).expanduser().read_bytes())["address"])
        except (OSError, ValueError, KeyError, TypeError):
            if time.monotonic() > deadline:
                raise LangvarError(
                    f"There is no scheduler file with an address at {path}. "
                    f"Start a scheduler with: dask scheduler --scheduler-file {path}"
                ) from None
        time.sleep(0.1)
