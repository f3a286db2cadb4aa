"""Progress on standard error: bars on a terminal, plain lines in a log."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from langvar.cli.display import plain
from langvar.runtime.progress import Progress

_SECONDS_BETWEEN_LINES = 30


class _Lines(Progress):
    @contextlib.contextmanager
    def stage(self, name: str, tasks: int) -> Iterator[Callable[[], None]]:
        started = last_line = time.monotonic()
        done = 0

        def advance() -> None:
            nonlocal done, last_line
            done, now = done + 1, time.monotonic()
            if done == tasks or now - last_line > _SECONDS_BETWEEN_LINES:
                last_line = now
                self.note(f"{name}: {done:,}/{tasks:,} done, {now - started:.1f} s")

        self.note(f"{name}: {tasks:,} task{'s' * (tasks != 1)}")
        yield advance

    def note(self, message: str) -> None:
        # In one write, so that lines from two threads do not mix.
        print(f"{plain(message)}\n", end="", file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.note(f"Warning: {message}")


class _Bars(Progress):
    def __init__(self) -> None:
        self.console, self._changing = Console(stderr=True), threading.Lock()
        self._bars = bars.Progress(
            bars.SpinnerColumn(finished_text="✓"),
            bars.TextColumn("{task.description:<12}"),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            console=self.console,
            transient=True,
        )

    @contextlib.contextmanager
    def stage(self, name: str, tasks: int) -> Iterator[Callable[[], None]]:
        with self._changing:
            bar = self._bars.add_task(name, total=tasks)
            self._bars.start()
        try:
            yield lambda: self._bars.advance(bar)
        finally:
            with self._changing:
                if len(self._bars.tasks) == 1:
                    self._bars.stop()
                self._bars.remove_task(bar)

    def note(self, message: str) -> None:
        self.console.print(Text(plain(message)))

    def warn(self, message: str) -> None:
        self.console.print(Text(f"Warning: {plain(message)}", "yellow"))


def for_stderr() -> Progress:
    return _Bars() if sys.stderr.isatty() else _Lines()
