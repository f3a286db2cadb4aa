"""The anchors: the words that every main model has, and those that every half has."""

from collections import Counter
from functools import partial

import pyarrow as pa
from msgspec import Struct

from langvar.code_version import code_version
from langvar.errors import LangvarError, listing
from langvar.hashing import digest
from langvar.stages.context import Context
from langvar.store.anchors import write_anchors
from langvar.store.catalog import Anchors, Catalog, Trained
from langvar.store.folder import Folder
from langvar.store.models import ModelReader, StoredModel
from langvar.store.outputs import WORK

_FEWEST, _FEW = 10, 300
#: For each word of the largest model: a few sets of strings, and a count of all the models' words.
_WORD_BYTES = 1000


class _Found(Struct):
    main: int
    halves: int | None
    #: The slice without which there would be the most anchors, and how many more.
    limit: str
    gain: int
    #: Words of the user's list that some slice lacks.
    missing: list[str]


def run(context: Context, catalog: Catalog) -> Anchors:
    given = context.lists.anchors

    def make(attempt_dir: str) -> _Found:
        task = partial(_find, attempt_dir, catalog.trained, catalog.halves, given)
        return context.call("anchors", task, _WORD_BYTES * max(one.words for one in catalog.mains))

    models = [model.digest for model in (*catalog.mains, *catalog.halves)]
    name = digest(code_version(__name__), catalog.names, models, given)
    marker = context.ensure("anchors", WORK, name, _Found, make)
    found = marker.content
    context.summary.anchors, context.summary.anchors_limited_by = found.main, found.limit
    context.summary.divergence_anchors = found.halves
    of_halves = f", and {found.halves:,} for divergence" if found.halves else ""
    context.progress.note(
        f"{found.main:,} words are anchors{of_halves}. {found.limit} limits them most: "
        f"without it there would be {found.gain:,} more."
    )
    if found.missing:
        context.warn(f"Not in every slice, so not used as anchors: {listing(found.missing)}.")
    fewest = min(found.main, found.halves or found.main)
    if fewest < _FEW and given is None:
        context.about_models(
            f"{'Divergence rests' if found.halves else 'The distances rest'} on only {fewest:,} "
            "common words. "
            f"More text, or leaving out {found.limit} with slices.exclude, would give more."
        )
    return Anchors(marker.digest, marker.attempt_dir, found.main, found.halves)


def _find(
    attempt_dir: str,
    slices: list[Trained],
    half_models: list[StoredModel],
    given: list[str] | None,
    folder: Folder,
) -> _Found:
    words_of = partial(_words, folder, None if given is None else set(given))
    seen: Counter[str] = Counter()
    for trained in slices:
        seen.update(words_of(trained.main))
    main = sorted(word for word, count in seen.items() if count == len(slices))
    nearly = {word for word, count in seen.items() if count == len(slices) - 1}

    def gain(trained: Trained) -> int:
        return len(nearly - words_of(trained.main))

    limit = max(slices, key=gain)
    halves = set(main)
    for model in half_models:
        halves &= words_of(model)
    if len(halves) < (_FEWEST if given is None else 2):
        raise LangvarError(
            f"The slices have {len(halves) or 'no'} common words"
            f"{'' if given is None else ' from compare.anchors'} that are frequent enough to "
            f"compare them by; {limit.name} shares the fewest. Check that the slices are in one "
            "language and that --text names the right field, leave a slice out with "
            "slices.exclude, or lower train.min_count."
        )
    write_anchors(
        folder, attempt_dir, pa.table({"word": main, "halves": [w in halves for w in main]})
    )
    missing = sorted(set(given or ()) - set(main))
    return _Found(len(main), len(halves) if half_models else None, limit.name, gain(limit), missing)


def _words(folder: Folder, allowed: set[str] | None, model: StoredModel) -> set[str]:
    words = set(ModelReader(folder, model).words().to_pylist())
    return words if allowed is None else words & allowed
