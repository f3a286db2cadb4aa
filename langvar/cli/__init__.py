"""The command line: arguments, progress and printing. Commands import what they need late."""

import atexit
import gc
import os
import signal
import sys
import threading

from langvar.errors import LangvarError


def _interrupt_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops a KeyboardInterrupt that lands in a finalizer, and the run would go on."""
    if unraisable.exc_type is KeyboardInterrupt:
        again = threading.Timer(0.1, signal.raise_signal, [signal.SIGTERM])
        again.daemon = True
        again.start()
    else:
        sys.__unraisablehook__(unraisable)


def main() -> None:
    # Tasks are the parallelism. This has to be said before NumPy loads.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    # Stages import and compile as they start, which makes many objects that are never garbage.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # Words come in any script, terminals do not.
            # Windows would write to a file or a pipe in a code page, such as cp1252.
            encoding = "utf-8" if os.name == "nt" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    # Kubernetes and batch queues stop a job with SIGTERM. It ends a run as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _interrupt_again

    from langvar.cli.commands import app
    from langvar.cli.display import plain

    try:
        # On Windows, Typer would take immigra* or the pattern of --join for the files that match.
        app(prog_name="langvar", windows_expand_args=False)
    except (LangvarError, OSError) as error:
        print(f"Error: {plain(str(error))}", file=sys.stderr)
        sys.exit(1)
