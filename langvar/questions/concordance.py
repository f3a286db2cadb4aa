"""A target's uses with the words on each side: as written where that was kept, else as tokens."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.errors import LangvarError
from langvar.store.folder import Folder
from langvar.store.slices import StoredSlice, read_examples
from langvar.store.summary import JOB
from langvar.tokens import BREAK
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import Tokens, tokenize
from langvar.uses.corpus import Corpus
from langvar.uses.matching import Matcher, Matches
from langvar.uses.scan import scan
from langvar.uses.target import Target
from langvar.uses.texts import TASK_BYTES, Text, shares_by_slice

#: The words on each side of a use.
_WIDTH = 15
#: The text before a use, the use, and the text after it.
Line = tuple[str, str, str]


def concordance(
    corpus: Corpus, target: Target, texts: list[Text], limit: int | None
) -> pd.DataFrame:
    if not corpus.run.shows_text:
        raise LangvarError(
            "This run was made with tokens.examples=false, so it shows no concordance. To get one: "
            f"langvar run {corpus.run.folder.url(JOB)} --set tokens.examples=true"
        )
    task = partial(_of_slices, target, corpus.run.catalog.tokenizer, limit)
    done = corpus.map("concordance", task, shares_by_slice(texts), TASK_BYTES)
    rows = [row for share in done for row in share]
    return pd.DataFrame(rows, columns=["slice", "left", "match", "right", "source"])


def _of_slices(
    target: Target,
    tokenizer: Tokenizer,
    limit: int | None,
    folder: Folder,
    texts: list[Text],
) -> list[tuple[str, ...]]:
    """Uses are in a random order, but those that were kept as written come first."""
    rows: list[tuple[str, ...]] = []
    for stored in (text.stored for text in texts):
        written = dict(islice(_written(read_examples(folder, stored), target, tokenizer), limit))
        if len(written) == limit:
            lines = [(*line, "text") for line in written.values()]
        else:
            lines = []
            for line in _stored(folder, stored, target):
                lines.append((*written[line], "text") if line in written else (*line, "tokens"))
                if len(lines) == limit and not written:
                    break
            lines.sort(key=lambda line: line[-1] != "text")
        rows += [(stored.name, *line) for line in lines[:limit]]
    return rows


def _stored(folder: Folder, stored: StoredSlice, target: Target) -> Iterator[Line]:
    ((words, parts),) = scan(folder, [Text.of(stored)])
    matcher, spellings = Matcher(target, words), words.to_numpy(zero_copy_only=False)
    for rows in parts:
        found = matcher.find(rows.ids, rows.offsets, rows.run_ends)
        yield from _token_lines(spellings, rows.ids, rows.offsets, found)


def _token_lines(
    spellings: np.ndarray, ids: np.ndarray, offsets: np.ndarray, found: Matches
) -> Iterator[Line]:
    firsts = np.maximum(found.starts - _WIDTH, offsets[found.rows])
    lasts = np.minimum(found.stops + _WIDTH, offsets[found.rows + 1])
    for first, start, stop, last in zip(firsts, found.starts, found.stops, lasts, strict=True):
        parts = ids[first:start], ids[start:stop], ids[stop:last]
        left, match, right = (" ".join(spellings[part]) for part in parts)
        yield left, match, right


def _written(
    documents: pa.Array, target: Target, tokenizer: Tokenizer
) -> Iterator[tuple[Line, Line]]:
    """Each use in these documents as tokens, and as it is written.

    The tokenizer gives no places in the text. Tokenizing each stretch between spaces does.
    """
    tokens = tokenize(documents, tokenizer)
    found = Matcher(target, tokens.words).find(tokens.ids, tokens.offsets, tokens.offsets[1:])
    spellings = tokens.words.to_numpy(zero_copy_only=False)
    owners = tokens.documents[found.rows]
    used, numbers = np.unique(owners, return_inverse=True)
    split = pc.utf8_split_whitespace(pc.replace_substring(documents.take(used), BREAK, " … "))
    stretches, bounds = split.flatten(), split.offsets.to_numpy()
    before = _tokens_before(tokenize(stretches, tokenizer), len(stretches))
    in_whole = _tokens_before(tokens, len(documents))
    agrees = np.diff(before[bounds]) == np.diff(in_whole)[used]

    moved = before[bounds[numbers]] - in_whole[owners]
    starts = np.searchsorted(before, found.starts + moved, "right") - 1
    stops = np.searchsorted(before, found.stops + moved)
    lines = _token_lines(spellings, tokens.ids, tokens.offsets, found)
    for line, number, start, stop in zip(lines, numbers, starts, stops, strict=True):
        if agrees[number]:
            first, last = (
                max(start - _WIDTH, bounds[number]),
                min(stop + _WIDTH, bounds[number + 1]),
            )
            parts = stretches[first:start], stretches[start:stop], stretches[stop:last]
            left, match, right = (" ".join(part.to_pylist()).strip() for part in parts)
            yield line, (left, match, right)


def _tokens_before(tokens: Tokens, texts: int) -> np.ndarray:
    """For each text that was tokenized, and for the end."""
    return tokens.offsets[np.searchsorted(tokens.documents, np.arange(texts + 1))]
