"""Sharing a first run's compilation with another process, since Numba uses one thread a process.

The run compiles its readers. Meanwhile the other process compiles what comes after them, and leaves
that in the cache on disk.
"""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

import msgspec
import numpy as np

from langvar import compiling
from langvar.analyses import registry
from langvar.embed.settings import Training
from langvar.job import Job
from langvar.runtime.progress import Progress
from langvar.tokens.settings import Tokenizer

#: The modules that the other process compiles, in its order. It writes a line after each.
_STEPS = "langvar.tokens.scanner", "langvar.embed.kernel", "langvar.embed.contexts"
_Work = tuple[Tokenizer, Training | None, bool]


class _Compiler:
    def __init__(self, job: Job, progress: Progress, has_spare_core: bool) -> None:
        self._job, self._progress, self._has_spare_core = job, progress, has_spare_core
        self._is_first, self._steps_done = True, 0
        self.process: subprocess.Popen[bytes] | None = None

    def before_compiling(self, module: str) -> None:
        if self._is_first:
            self._is_first = False
            self._progress.note("Compiling for this processor. That is done only once.")
            if self._has_spare_core and module.startswith(("langvar.read", "langvar.tokens")):
                self._start()
        elif self.process and self.process.stdout and module in _STEPS:
            while self._steps_done <= _STEPS.index(module):
                self.process.stdout.readline()  # This also ends if the process does.
                self._steps_done += 1

    def _start(self) -> None:
        job = self._job
        trains = registry.trains_models(job) and job.train.engine == "simd"
        has_shifts = any(analysis.name == "shifts" for analysis in registry.of_job(job))
        work = msgspec.json.encode((job.tokenizer, job.train if trains else None, has_shifts))
        command, quiet = [sys.executable, "-P", "-m", __name__, work.decode()], subprocess.DEVNULL
        self.process = subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet)


@contextlib.contextmanager
def ahead(job: Job, progress: Progress, has_spare_core: bool) -> Iterator[None]:
    """Does nothing unless a kernel turns out not to be stored."""
    compiler = _Compiler(job, progress, has_spare_core and not job.imports_vectors)
    try:
        with compiling.listening(compiler.before_compiling):
            yield
    finally:
        if compiler.process:
            with compiler.process:
                compiler.process.kill()


def _compile(tokenizer: Tokenizer, training: Training | None, has_shifts: bool) -> None:
    """Runs each kernel on a few tokens."""
    from langvar import columns
    from langvar.tokens import marks
    from langvar.tokens.tokenizer import tokenize

    tokens = tokenize(text := columns.strings(["a " * 9]), tokenizer)
    print(flush=True)
    between = marks.of_tokens(text, tokens.places, tokens.offsets, False)

    from langvar.embed import simd_engine
    from langvar.embed.text import Chunk
    from langvar.uses import space

    for settings in filter(None, [training, space.training(1, 0) if has_shifts else None]):
        once = msgspec.structs.replace(settings, epochs=1, min_count=1)
        simd_engine.train(
            lambda: [Chunk(tokens.ids, tokens.offsets)], np.bincount(tokens.ids), once
        )
    print(flush=True)

    if has_shifts:
        from langvar.embed.context_rows import CONTEXT_SIZE, SIDE_SIZE
        from langvar.embed.contexts import ContextSums, Passages
        from langvar.embed.span_contexts import add_spans
        from langvar.uses.phrase_list import PhraseList

        sums, zero = (
            ContextSums(np.ones((1, CONTEXT_SIZE - SIDE_SIZE)), 1, 1),
            np.zeros(1, np.int64),
        )
        sums.add(passages := Passages(tokens.ids, tokens.offsets, zero, zero + 1), zero, zero)
        print(flush=True)
        listed = PhraseList([["a"]])
        listed.uses(listed.lookup(tokens.words), tokens.ids, between)
        add_spans(sums, passages, zero, [zero, zero + 1, zero, zero])


if __name__ == "__main__":
    _compile(*msgspec.json.decode(sys.argv[1], type=_Work))
