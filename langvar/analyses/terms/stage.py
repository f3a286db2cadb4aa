"""Measuring the terms in the slices and in the controls, some terms to a task."""

from functools import partial

import numpy as np
import pyarrow as pa

from langvar.analyses.record import Outcome
from langvar.analyses.terms import neighbours, tables
from langvar.analyses.terms.neighbours import Measured, TermShare
from langvar.embed.kinds import ModelKind
from langvar.hashing import digest
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.catalog import Catalog, Output
from langvar.store.folder import Folder
from langvar.store.outputs import WORK

TERMS_A_TASK = 400


def run(context: Context, catalog: Catalog, version: str) -> Outcome:
    terms, kind, k = catalog.terms, catalog.training.kind, context.job.terms.neighbours
    groups = [catalog.trained, *([catalog.shuffled] if catalog.shuffled else catalog.controls)]
    if not all(text.is_testable for text in catalog.texts):
        groups = groups[:1]
    models = [[trained.main for trained in group] for group in groups]

    def make(attempt_dir: str) -> list[str]:
        every = range(len(terms))
        rows = [every[start : start + TERMS_A_TASK] for start in every[::TERMS_A_TASK]]
        files = [[f"{group}-{own.start}" for own in rows] for group in range(len(groups))]
        shares = [
            (file, TermShare(own_models, kind.localizes_terms, terms, own_rows, k))
            for own_models, own_files in zip(models, files, strict=True)
            for own_rows, file in zip(rows, own_files, strict=True)
        ]
        context.map("terms", partial(_measure, attempt_dir), shares, _memory)
        described = catalog.names, terms, kind, catalog.min_count
        names = context.call("terms", partial(_write_tables, attempt_dir, files, *described))
        work.clear_passing(context.folder, attempt_dir)
        return names

    digests = [[stored.digest for stored in own] for own in models]
    name = digest(version, catalog.names, digests, catalog.training, terms, k, catalog.min_count)
    marker = context.ensure("terms", WORK, name, list[str], make)
    means = work.load_table(context.folder, marker.attempt_dir, "fields")["jaccard_distance"]
    upper = np.zeros((len(catalog.trained),) * 2)
    upper[np.triu_indices(len(upper), 1)] = np.nan_to_num(means.to_numpy(), nan=1)  # None shared.
    return Outcome(Output(marker.attempt_dir, marker.content), mapped=upper + upper.T)


def _memory(item: tuple[str, TermShare]) -> int:
    return 300_000_000 + sum(10 * model.words * model.width for model in item[1].models)


def _measure(attempt_dir: str, folder: Folder, item: tuple[str, TermShare]) -> None:
    file, share = item
    arrays = vars(neighbours.measure(folder, share))
    arrays["nearest"] = work.pack_texts(arrays["nearest"].ravel().tolist())
    work.leave_arrays(folder, attempt_dir, file, arrays)


def _load(folder: Folder, attempt_dir: str, file: str) -> Measured:
    arrays = work.take_arrays(folder, attempt_dir, file)
    nearest = np.array(work.unpack_texts(arrays["nearest"]), object)
    return Measured(**arrays | {"nearest": nearest.reshape(arrays["counts"].shape)})


def _write_tables(
    attempt_dir: str,
    files: list[list[str]],
    names: list[str],
    terms: list[str],
    kind: ModelKind,
    min_count: int,
    folder: Folder,
) -> list[str]:
    """`files` has those of the slices, and then those of each group of controls."""
    real, *controls = (
        neighbours.joined([_load(folder, attempt_dir, file) for file in own]) for own in files
    )
    frames = tables.frames(names, terms, kind, min_count, real, controls)
    for name, frame in frames.items():
        table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
        work.save_table(folder, attempt_dir, name, table)
    return list(frames)
