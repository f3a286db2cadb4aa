"""The command line: arguments, progress and printing. Commands import what they need late."""

import atexit
import gc
import os
import signal
import sys

from langvar.errors import LangvarError


def main() -> None:
    # Tasks are the parallelism. This has to be said before NumPy loads.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Importing makes many objects, and none of them is garbage.
    atexit.register(gc.freeze)  # Nor is it worth collecting them when the process ends.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # Words come in any script, terminals do not.
            stream.reconfigure(errors="backslashreplace")
    # Kubernetes and batch queues stop a job with SIGTERM. It ends a run as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    from langvar.cli.commands import app
    from langvar.cli.display import plain

    try:
        app(prog_name="langvar")
    except (LangvarError, OSError) as error:
        print(f"Error: {plain(str(error))}", file=sys.stderr)
        sys.exit(1)
