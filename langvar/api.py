"""Running a job, comparing vectors, and opening a run."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from langvar import job as jobs
from langvar.errors import LangvarError
from langvar.job import Job
from langvar.result.result import Result
from langvar.runtime.progress import Progress
from langvar.store.folder import Folder
from langvar.store.inputs import store_vectors
from langvar.store.jobs import load_job
from langvar.store.stored_run import StoredRun
from langvar.store.summary import REPORT, Summary

#: Stands for an input while the rest of its job is checked, before anything is written.
_IN_MEMORY = "memory"
#: More would only wait for the GIL.
_REPORT_THREADS = 4


def run(job: Any = None, /, *, client: Any = None, **settings: Any) -> Result:
    """Run a job, or what is missing of it, and open the result.

    Parameters
    ----------
    job
        A TOML job file, or else the inputs: paths, or a pandas or Dask DataFrame. A DataFrame is
        copied into the run's folder, and stays there unless ``tokens={"examples": False}``.
    client
        A `distributed.Client` to run on, whatever the job's `scheduler` says.
    **settings
        Job keys, with tables as dicts. They override the job file.

    Raises
    ------
    LangvarError
        If the job, its inputs or its folder will not do. The message says what to change.

    Examples
    --------
    >>> import random, tempfile
    >>> import pandas as pd
    >>> words = [f"word{number}" for number in range(50)]
    >>> texts = [" ".join(random.choices(words, k=40)) for _ in range(200)]
    >>> frame = pd.DataFrame({"year": [1990, 2020] * 100, "text": texts})
    >>> with tempfile.TemporaryDirectory() as out:
    ...     result = run(frame, by="year", out=out, train={"epochs": 2})
    ...     result.slices[["slice", "documents", "tokens"]]
      slice  documents  tokens
    0  1990        100    4000
    1  2020        100    4000
    """
    is_file = isinstance(job, str | os.PathLike) and os.fspath(job).lower().endswith(".toml")
    file, inputs = (job, None) if is_file else (None, job)
    inputs = settings.pop("inputs", inputs)
    if not hasattr(inputs, "columns"):
        return execute(load_job(file, {**settings, "inputs": inputs}), Progress(), client)
    from langvar.stages.frames import store_frame

    checked = load_job(file, {**settings, "inputs": _IN_MEMORY})

    def store(folder: Folder) -> list[str]:
        return [store_frame(folder, inputs, checked.source, client)]

    return execute(checked, Progress(), client, store)


def compare(vectors: Any, /, *, client: Any = None, **settings: Any) -> Result:
    """Compare word vectors that were trained elsewhere. Their widths may differ.

    There is no text, so there are no controls: the distances include noise and corpus size.

    Parameters
    ----------
    vectors
        Files of word2vec text or binary, GloVe or fastText ``.vec``, each named for its slice.
        Or a mapping from slice names to gensim KeyedVectors.
    client, **settings
        As for `run`. ``out`` is needed.

    Examples
    --------
    >>> import tempfile
    >>> import numpy as np
    >>> from gensim.models import KeyedVectors
    >>> first, mirrored = KeyedVectors(8), KeyedVectors(8)
    >>> first.add_vectors(list("abcdefghijkl"), np.random.normal(size=(12, 8)))
    >>> mirrored.add_vectors(first.index_to_key, -first.vectors)
    >>> with tempfile.TemporaryDirectory() as out:
    ...     result = compare({"first": first, "mirrored": mirrored}, out=out)
    ...     float(result.distances["anchor"][0].round(4))
    0.0
    """
    settings = {**jobs.COMPARING, **settings}
    if isinstance(vectors, list | tuple) and any(hasattr(one, "index_to_key") for one in vectors):
        raise LangvarError("Give KeyedVectors as a mapping, so that each slice has a name.")
    if not isinstance(vectors, Mapping):
        return execute(jobs.load(None, {**settings, "inputs": vectors}), Progress(), client)

    def store(folder: Folder) -> list[str]:
        return [_store_vectors(folder, str(name), one) for name, one in vectors.items()]

    return execute(jobs.load(None, {**settings, "inputs": _IN_MEMORY}), Progress(), client, store)


def _store_vectors(folder: Folder, name: str, model: Any) -> str:
    keyed = getattr(model, "wv", model)
    if not hasattr(keyed, "index_to_key"):
        raise LangvarError(f"{name} is not a gensim KeyedVectors. Give files as a list.")
    words = [str(word) for word in keyed.index_to_key]
    return store_vectors(folder, name, words, keyed.vectors[: len(words)])


def open(location: str | os.PathLike[str]) -> Result:
    """Open a finished run, from a path or an s3:// URL. Its tables are read when first used."""
    return Result(StoredRun.at(os.fspath(location)))


def execute(
    job: Job,
    progress: Progress,
    client: Any = None,
    store: Callable[[Folder], list[str]] | None = None,
) -> Result:
    """`store` puts inputs from memory into the run's folder, once the run holds that."""
    from langvar.runner import lifecycle

    def report(summary: Summary, cores: int) -> str:
        from langvar.report.page import render

        return render(StoredRun(Folder(job.out), summary), min(cores, _REPORT_THREADS))

    lifecycle.run(job, progress, report, client, store)
    return open(job.out)


def write_report(stored: StoredRun) -> str:
    """Write `report.html`, and give its location."""
    from langvar.report.page import render

    page = render(stored)
    stored.check_unchanged()
    stored.folder.write(REPORT, page.encode())
    return stored.folder.url(REPORT)
