"""Compiling the later stages' kernels in another process, while a first run reads its inputs.

Numba compiles on one thread a process. The other process leaves its work in the cache on disk.
"""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

import msgspec
import numpy as np

from langvar.analyses import registry
from langvar.compiling import at_first_compilation
from langvar.embed.settings import Training
from langvar.job import Job
from langvar.runtime.progress import Progress


@contextlib.contextmanager
def ahead(job: Job, progress: Progress, has_spare_core: bool) -> Iterator[None]:
    """Does nothing unless a kernel turns out not to be stored."""
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        progress.note("Compiling for this processor. That takes some seconds, and is done once.")
        if has_spare_core and not job.imports_vectors and job.reaches("vectors"):
            trains = registry.trains_models(job) and job.train.engine == "simd"
            work = job.train if trains else None, [one.name for one in registry.of_job(job)]
            command = [sys.executable, "-P", "-m", __name__, msgspec.json.encode(work).decode()]
            quiet = subprocess.DEVNULL
            started.append(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet))

    try:
        with at_first_compilation(start):
            yield
    finally:
        for process in started:
            process.kill()
            process.wait()


def _compile(training: Training | None, analyses: list[str]) -> None:
    """Runs each kernel on a few tokens, in the order in which a run needs them."""
    import pyarrow as pa

    from langvar.embed import simd_engine
    from langvar.embed.context_rows import CONTEXT_SIZE, SIDE_SIZE
    from langvar.embed.contexts import ContextSums, Passages
    from langvar.embed.span_contexts import add_spans
    from langvar.embed.text import Chunk
    from langvar.uses import space
    from langvar.uses.phrase_list import PhraseList

    ids, offsets, zero = np.zeros(9, np.int32), np.array([0, 9]), np.zeros(1, np.int64)
    for settings in training, "shifts" in analyses and space.training(len(ids), 0):
        if settings:
            once = msgspec.structs.replace(settings, epochs=1, min_count=1)
            simd_engine.train(lambda: [Chunk(ids, offsets)], np.array([9]), once)
    if "shifts" in analyses:
        sums = ContextSums(np.ones((1, CONTEXT_SIZE - SIDE_SIZE), np.float32), 1, 1)
        sums.add(text := Passages(ids, offsets, zero, zero + 1), zero, zero)
        listed = PhraseList([["a"]])
        listed.uses(listed.lookup(pa.array(["a"], pa.large_string())), ids, ids)
        add_spans(sums, text, zero, [zero, zero + 1, zero, zero])


if __name__ == "__main__":
    _compile(*msgspec.json.decode(sys.argv[1], type=tuple[Training | None, list[str]]))
