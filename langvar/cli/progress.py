"""Progress on standard error: bars on a terminal, plain lines in a log."""

import sys
import time

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from langvar.cli.display import plain
from langvar.runtime.progress import Progress

_SECONDS_BETWEEN_LINES = 30


class _Lines(Progress):
    def start(self, stage: str, tasks: int) -> None:
        self.stage, self.tasks, self.done = stage, tasks, 0
        self.started = self.last_line = time.monotonic()
        self.note(f"{stage}: {tasks:,} task{'s' * (tasks != 1)}")

    def advance(self) -> None:
        self.done += 1
        now = time.monotonic()
        if self.done == self.tasks or now - self.last_line > _SECONDS_BETWEEN_LINES:
            self.last_line = now
            self.note(
                f"{self.stage}: {self.done:,}/{self.tasks:,} done, {now - self.started:.1f} s"
            )

    def note(self, message: str) -> None:
        print(plain(message), file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.note(f"Warning: {message}")


class _Bars(Progress):
    def __init__(self) -> None:
        self.console = Console(stderr=True)

    def start(self, stage: str, tasks: int) -> None:
        self.bar = bars.Progress(
            bars.SpinnerColumn(finished_text="✓"),
            bars.TextColumn("{task.description:<12}"),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            console=self.console,
            transient=True,
        )
        self.task = self.bar.add_task(stage, total=tasks)
        self.bar.start()

    def advance(self) -> None:
        self.bar.advance(self.task)

    def stop(self) -> None:
        self.bar.stop()

    def note(self, message: str) -> None:
        self.console.print(Text(plain(message)))

    def warn(self, message: str) -> None:
        self.console.print(Text(f"Warning: {plain(message)}", "yellow"))


def for_stderr() -> Progress:
    return _Bars() if sys.stderr.isatty() else _Lines()
