"""Importing vectors that were trained elsewhere: each file is a slice."""

import re
from collections import Counter
from functools import partial

import pyarrow as pa
from msgspec import Struct

from langvar.code_version import code_version
from langvar.errors import LangvarError, listing
from langvar.filesystem import locate
from langvar.hashing import digest
from langvar.job import VECTORS, Job
from langvar.read.files.groups import FileRange, InputGroup
from langvar.read.files.listing import File, expand
from langvar.read.slicing.slicer import arrange
from langvar.read.vectors import read_vectors
from langvar.stages.context import Context
from langvar.store import inputs
from langvar.store.catalog import Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.models import StoredModel, write_model
from langvar.store.outputs import MODELS, ensure
from langvar.store.summary import RecordCounts
from langvar.tokens.settings import Tokenizer

_NO_CONTROLS = (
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


def find(job: Job, skip: str) -> list[InputGroup]:
    """The job's files of vectors, one to a group."""
    files = expand(job.inputs, skip, job.read.anonymous)
    if len(files) < 2:
        raise LangvarError(f"There is only one file, {files[0].location}. Give two or more.")
    stems = Counter(map(_stem, files))
    if twice := [file.location for file in files if stems[_stem(file)] > 1]:
        raise LangvarError(
            f"A file's name is its slice's, and these share one: {listing(twice)}. Rename them."
        )
    return [InputGroup((FileRange(f.location, f.size, f.stamp),), VECTORS) for f in files]


def _stem(file: File | FileRange) -> str:
    return _SUFFIXES.sub("", file.location.rpartition("/")[2], count=1)


def run(context: Context, catalog: Catalog, input_groups: list[InputGroup]) -> None:
    """Store each file as a slice's main model, and enter those in the catalog."""
    context.warn(_NO_CONTROLS)
    job, files = context.job, [group.file_ranges[0] for group in input_groups]
    task = partial(_ensure_model, code_version(__name__), job.read.anonymous)
    outputs = context.map("import", task, files, lambda file: 4 * file.size)
    context.keep("import", [(found.model.attempt_dir, reused) for found, reused in outputs])
    models, dropped = {}, Counter[str]()
    for file, (found, _) in zip(files, outputs, strict=True):
        name = found.name or _stem(file)
        models[name] = found.model
        dropped.update(found.dropped)
        for reason, count in found.dropped.items():
            context.warn(f"Left out of {name}: {count:,} vectors ({reason}).")
    kept = sum(model.words for model in models.values())
    context.summary.records = RecordCounts(kept + dropped.total(), kept, dict(dropped))
    names, catalog.times = arrange(models, job.source)
    catalog.trained = [Trained(name, None, models[name]) for name in names]
    catalog.tokenizer = Tokenizer("whitespace", context.job.language)


def _ensure_model(
    version: str, anonymous: bool, folder: Folder, file: FileRange
) -> tuple[_Imported, bool]:
    identity = digest(version, file.location, file.size, file.stamp)

    def make(attempt_dir: str) -> _Imported:
        system, path = locate(file.location, anonymous)
        with system.open(path, "rb") as stream:
            name, vectors = inputs.read_stored_vectors(stream) or (
                None,
                read_vectors(stream, file.location),
            )
        write_model(folder, attempt_dir, pa.array(vectors.words), None, vectors.matrix)
        return _Imported(
            StoredModel(
                identity, attempt_dir, len(vectors.words), vectors.matrix.shape[1], tokens=0
            ),
            name,
            vectors.dropped,
        )

    marker, reused = ensure(folder, MODELS, identity, _Imported, make)
    return marker.content, reused
