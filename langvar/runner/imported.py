"""A run on vectors that were trained elsewhere: each file is a slice."""

import re
from collections import Counter
from typing import Any

import pyarrow as pa
from msgspec import Struct

from langvar.errors import LangvarError, listing
from langvar.filesystem import locate
from langvar.hashing import digest
from langvar.job import Job
from langvar.read.files.groups import FileRange, InputGroup
from langvar.read.files.listing import File, expand
from langvar.read.slicing.slicer import arrange
from langvar.read.vectors import read_vectors
from langvar.runner import lifecycle, pipeline
from langvar.runtime.progress import Progress
from langvar.stages.context import Context
from langvar.store import inputs
from langvar.store.catalog import Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.models import StoredModel, write_model
from langvar.store.outputs import MODELS, ensure
from langvar.store.run import Records

NO_CONTROLS = (
    "Controls are not possible on imported vectors, because they need the text. These distances "
    "include training noise and any effect of corpus size."
)
_SUFFIXES = re.compile(
    r"(\.(txt|text|vec|vecs|vectors|bin|w2v|word2vec|emb|glove|tsv))?(\.(gz|bz2|xz|zst))?$", re.I
)


class _Imported(Struct):
    model: StoredModel
    #: The slice's name, if the file has one inside.
    name: str | None
    dropped: dict[str, int]


def run(job: Job, progress: Progress, report: lifecycle.Report, client: Any) -> None:
    folder = Folder(job.out)
    is_own = all(inputs.is_stored_input(folder, location) for location in job.inputs)
    files = expand(job.inputs, "" if is_own else job.out, job.read.anonymous)
    if len(files) < 2:
        raise LangvarError(f"There is only one file, {files[0].location}. Give two or more.")
    stems = Counter(map(_stem, files))
    if twice := [file.location for file in files if stems[_stem(file)] > 1]:
        raise LangvarError(
            f"A file's name is its slice's, and these share one: {listing(twice)}. Rename them."
        )
    lists = pipeline.read_lists(job)
    pieces = [
        InputGroup((FileRange(file.location, file.size, file.stamp),), "vectors") for file in files
    ]
    with lifecycle.claimed(job, progress, client, pieces) as context:

        def stages() -> None:
            with context.timed("import"):
                catalog = _import(context, files)
            pipeline.measure_and_publish(context, [], catalog, lists.anchors, [])

        context.warn(NO_CONTROLS)
        lifecycle.complete(context, stages, report)


def _stem(file: File) -> str:
    return _SUFFIXES.sub("", file.location.rpartition("/")[2], count=1)


def _import(context: Context, files: list[File]) -> Catalog:
    job = context.job
    work = [(file, job.read.anonymous) for file in files]
    outputs = context.map("import", _ensure_model, work, lambda item: 4 * item[0].size)
    context.keep("import", [(found.model.home, reused) for found, reused in outputs])
    models, dropped = {}, Counter[str]()
    for file, (found, _) in zip(files, outputs, strict=True):
        name = found.name or _stem(file)
        models[name] = found.model
        dropped.update(found.dropped)
        for reason, count in found.dropped.items():
            context.warn(f"Left out of {name}: {count:,} vectors ({reason}).")
    kept = sum(model.words for model in models.values())
    context.summary.records = Records(kept + dropped.total(), kept, dict(dropped))
    names, times = arrange(models, job.source)
    trained = [Trained(name, None, models[name], ()) for name in names]
    return Catalog(
        trained=trained, times=times, tokenizer="whitespace", min_count=job.words.min_count
    )


def _ensure_model(folder: Folder, item: tuple[File, bool]) -> tuple[_Imported, bool]:
    file, anonymous = item
    identity = digest("vectors", file.location, file.size, file.stamp)

    def make(home: str) -> _Imported:
        system, path = locate(file.location, anonymous)
        with system.open(path, "rb") as stream:
            name, vectors = inputs.read_stored_vectors(stream) or (
                None,
                read_vectors(stream, file.location),
            )
        write_model(folder, home, pa.array(vectors.words), None, vectors.matrix)
        return _Imported(
            StoredModel(identity, home, len(vectors.words), vectors.matrix.shape[1], tokens=0),
            name,
            vectors.dropped,
        )

    marker, reused = ensure(folder, MODELS, identity, _Imported, make)
    return marker.content, reused
