"""Getting a Dask client: the user's own, a local cluster's, or one for an address or a file."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator
from typing import Any

import dask
from distributed import Client, LocalCluster

from langvar.errors import LangvarError
from langvar.stages.worker import machine_memory

#: A local worker with less could not run a partitioning task.
_LEAST_WORKER_MEMORY = 2_000_000_000
_TLS = (
    "For TLS, give a tls:// address, and set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
    "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
)


@contextlib.contextmanager
def opened(scheduler: str, cores: int, client: Any) -> Iterator[Any]:
    """The user's `client` is left as it is. Any other is closed afterwards."""
    if client is not None:
        if not isinstance(client, Client) or client.asynchronous or client.status != "running":
            raise LangvarError(
                "client must be an open distributed.Client that is not asynchronous, "
                "such as Client(cluster)."
            )
        yield client
        return
    with _quiet(), contextlib.ExitStack() as stack:
        if scheduler == "processes":
            cluster = stack.enter_context(_local_cluster(cores))
            yield stack.enter_context(Client(cluster, set_as_default=False))
        else:
            yield stack.enter_context(_remote_client(scheduler))


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each failure that the run goes on to explain."""
    logger = logging.getLogger("distributed")
    level = logger.level
    if level != logging.DEBUG:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


def _local_cluster(cores: int) -> Any:
    memory = machine_memory()
    workers = max(min(cores, memory // _LEAST_WORKER_MEMORY), 1)
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory // workers,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )


def _remote_client(scheduler: str) -> Any:
    if "@" in scheduler and not scheduler.endswith(".json"):
        raise LangvarError(
            f"The scheduler's address holds credentials, which Dask does not use. {_TLS}"
        )
    timeout = dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    where = "address"
    if scheduler.endswith(".json"):
        where = "scheduler_file"
        _wait_for_file(scheduler, timeout)
    try:
        return Client(**{where: scheduler}, timeout=timeout, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, KeyError, AssertionError) as error:
        cause = f": {error.__cause__}" if error.__cause__ else ""
        raise LangvarError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}{cause}). "
            f"Check the address, or use --scheduler threads. {_TLS}"
        ) from None


def _wait_for_file(path: str, seconds: float) -> None:
    """A scheduler that is starting writes it soon. Dask would wait for ever."""
    deadline = time.monotonic() + seconds
    while not os.path.exists(path):
        if time.monotonic() > deadline:
            raise LangvarError(
                f"There is no scheduler file {path}. "
                f"Start one with: dask scheduler --scheduler-file {path}"
            )
        time.sleep(0.1)
