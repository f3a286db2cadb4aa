"""Preloaded into workers: while the folder $DEATHS exists, a task of each stage kills its worker.

It dies just after it has stored its first file, or if it stores none, just before it would answer.
"""

import contextlib
import os
import signal
import threading
from pathlib import Path

_task = threading.local()


def _die_once():
    with contextlib.suppress(AttributeError, FileExistsError, FileNotFoundError):
        (Path(os.environ["DEATHS"]) / _task.stage).touch(exist_ok=False)
        os.kill(os.getpid(), signal.SIGKILL)


def dask_setup(_):
    from langvar.runtime import worker
    from langvar.store.folder import TEMPORARY, Folder

    run_task, replacing = worker.run_task, Folder.replacing

    def run_and_die(function, stage, work):
        _task.stage = stage.rpartition("-")[0]
        result = run_task(function, stage, work)
        _die_once()
        return result

    @contextlib.contextmanager
    def write_and_die(folder, name):
        with replacing(folder, name) as stream:
            yield stream
        if not name.endswith(TEMPORARY):
            _die_once()

    worker.run_task, Folder.replacing = run_and_die, write_and_die
