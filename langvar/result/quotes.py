"""Typical sentences, each with its document and date.

The uses are chosen among the stored tokens, and only their documents are read. A run of format 1
or 3 has no documents, so its uses are chosen in the sample of text that it kept.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.read.batch import DAY
from langvar.read.slicing import times
from langvar.result import drawing, typical
from langvar.result.sentences import sentences
from langvar.store.documents import DocumentFile, read_documents
from langvar.store.slices import read_examples
from langvar.store.stored_run import StoredRun
from langvar.tokens import marks, passages
from langvar.tokens.dictionary import Dictionary
from langvar.tokens.tokenizer import TokenStream, tokenize, word_hashes
from langvar.uses.matching import Matches
from langvar.uses.scan import StoredPassages, scan
from langvar.uses.target import Target
from langvar.uses.texts import Text
from langvar.uses.vocabulary import positions

#: `has_id` is False where `document` is a file and a line. `unit` is the stored hash. A run
#: of format 1 or 3 has only the first two.
COLUMNS = ["cell", "sentence", "document", "date", "has_id", "unit"]
#: The tokens that are searched in all the slices together, and at least in each.
_SEARCHED_TOKENS, _LEAST_SEARCHED_TOKENS = 200_000_000, 1_000_000
_SEARCHED_SAMPLE_BYTES = 60_000_000
_SHORTEST_PASSAGE = 6
#: What is noted of each use's passage.
_NOTED = ("document", "id", "unit", DAY)


def of_words(
    run: StoredRun,
    texts: Sequence[Text],
    words: Sequence[Sequence[str]],
    counts: np.ndarray,
    wanted: np.ndarray,
    threads: int = 1,
) -> pd.DataFrame:
    """`COLUMNS`, in the order of the cells, with each cell's most typical first.

    `words` has the tokens of each word or phrase, and `texts` are slices of the run. The matrices
    are words by texts, and have the uses that there are and the sentences that are wanted.
    """
    tokens = pa.array(words, pa.list_(pa.large_string()))

    def of_text(column: int) -> pd.DataFrame:
        (rows,), text = np.nonzero(wanted[:, column] * counts[:, column]), texts[column]
        if not len(rows):
            return pd.DataFrame()
        if run.catalog.documents:
            searched = _searched(text, len(texts))
            uses = counts[rows, column] * searched.tokens / text.tokens
            draw = drawing.of_list(tokens.take(rows), drawing.limits_of(uses, wanted[rows, column]))
            found = _chosen(run, [searched], draw, wanted[rows, column])
        else:
            own, most = tokens.take(rows).flatten(), _SEARCHED_SAMPLE_BYTES // len(texts)
            found = _from_sample(run, text, own, wanted[rows, column], most)
        return found.assign(cell=rows[found["cell"]] * len(texts) + column) if len(found) else found

    with ThreadPoolExecutor(threads) as pool:
        found = [own for own in pool.map(of_text, range(len(texts))) if len(own)]
        uses = pd.concat(found or [pd.DataFrame()], ignore_index=True)
        return _in_order(_with_sentences(run, uses, pool.map) if run.catalog.documents else uses)


def of_target(
    run: StoredRun, texts: Sequence[Text], target: Target, counts: np.ndarray, wanted: int
) -> pd.DataFrame:
    """The same for one target, in any groups of a run that has its documents."""
    searched, each = [_searched(text, len(texts)) for text in texts], np.full(len(texts), wanted)
    uses = counts * [part.tokens / text.tokens for part, text in zip(searched, texts, strict=True)]
    draw = drawing.of_target(target, drawing.limits_of(uses, each))
    return _in_order(_with_sentences(run, _chosen(run, searched, draw, each), map))


def none() -> pd.DataFrame:
    return _in_order(pd.DataFrame())


def _searched(text: Text, texts: int) -> Text:
    return text.capped(max(_SEARCHED_TOKENS // texts, _LEAST_SEARCHED_TOKENS))


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.reindex(columns=COLUMNS).astype({"cell": np.int64})
    rows = rows.drop_duplicates(["cell", "sentence"])
    return rows.sort_values("cell", kind="stable", ignore_index=True)


def _chosen(
    run: StoredRun, texts: Sequence[Text], draw: drawing.Draw, wanted: np.ndarray
) -> pd.DataFrame:
    """`cell`, `_NOTED`, and the `start` and `stop` of each use among its document's tokens."""
    drawn = []
    for words, parts in scan(run.folder, texts, [*_NOTED, "start", "marks"]):
        draw_from, hashes = draw(words), word_hashes(words)
        hashes[: typical.function_word_count(len(words))] = 0
        for part in parts:
            found, cells = draw_from(part)
            drawn.append({"cell": cells, **_described(part, found, hashes)})
    if not drawn:
        return pd.DataFrame()
    uses = {name: np.concatenate([own[name] for own in drawn]) for name in drawn[0]}
    judged = uses["cell"], uses["document"], uses.pop("company"), uses.pop("is_poor")
    best = typical.most_typical(*judged, wanted)
    return pd.DataFrame({name: values[best] for name, values in uses.items()})


def _described(part: StoredPassages, found: Matches, hashes: np.ndarray) -> dict[str, np.ndarray]:
    moved = (passages.column(part.table, "start") - part.offsets[:-1])[found.rows]
    beside = part.marks.take(np.stack([found.starts, found.stops]), mode="clip")
    is_short = np.diff(part.offsets)[found.rows] < _SHORTEST_PASSAGE
    return {
        **{name: passages.column(part.table, name)[found.rows] for name in _NOTED},
        "start": found.starts + moved,
        "stop": found.stops + moved,
        "company": typical.company(hashes, part.ids, part.offsets, found),
        "is_poor": is_short | (beside == marks.HYPHEN).any(axis=0),
    }


def _with_sentences(run: StoredRun, uses: pd.DataFrame, each: Callable) -> pd.DataFrame:
    """`each` is `map`, or that of some threads."""
    assert run.catalog.documents is not None
    if uses.empty:
        return uses
    files, places = run.catalog.documents.files, uses.sort_values("document", kind="stable")
    firsts = np.array([file.first for file in files], np.uint64)
    owners = firsts.searchsorted(places["document"].to_numpy(), "right") - 1
    work = [(files[owner], own) for owner, own in places.groupby(owners)]
    read = pd.concat(each(partial(_read, run), work))
    dates = {day: times.written(day) or None for day in uses[DAY].unique().tolist()}
    return uses.assign(**read, date=uses[DAY].map(dates), has_id=uses["id"] != 0)


def _read(run: StoredRun, work: tuple[DocumentFile, pd.DataFrame]) -> pd.DataFrame:
    """`sentence` and `document`, for uses in the order of their documents."""
    file, uses = work
    distinct, owners = np.unique(uses["document"].to_numpy(), return_inverse=True)
    ends = np.column_stack([uses["start"], uses["stop"] - 1])
    stream, done = TokenStream(run.catalog.tokenizer, Dictionary()), 0
    found, cited = list[str](), list[str]()
    for documents in _joined(read_documents(run.folder, file, distinct)):
        own = slice(*owners.searchsorted([done, done + len(documents)]))
        text, rows = documents["text"].combine_chunks(), owners[own] - done
        tokens = stream.tokenize(text)
        before = tokens.offsets[tokens.documents.searchsorted(rows)]
        found += sentences(text, rows, tokens.places[ends[own] + before[:, None], [0, 1]])
        cited += documents["document"].take(rows).to_pylist()
        done += len(documents)
    return pd.DataFrame({"sentence": found, "document": cited}, uses.index, dtype=object)


def _joined(tables: Iterator[pa.Table], least_bytes: int = 500_000) -> Iterator[pa.Table]:
    """A call of the tokenizer costs as much as many short documents do."""
    held, size = [], 0
    for table in tables:
        held.append(table)
        if (size := size + table.nbytes) >= least_bytes:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)


def _from_sample(
    run: StoredRun, text: Text, words: pa.Array, wanted: np.ndarray, most_bytes: int
) -> pd.DataFrame:
    """`cell, sentence` for single words."""
    if not len(documents := read_examples(run.folder, text.stored)):
        return pd.DataFrame()
    ends = np.cumsum(pc.binary_length(documents).to_numpy())
    documents = pa.concat_arrays([documents[: int(ends.searchsorted(most_bytes)) + 1]])
    tokens = tokenize(documents, run.catalog.tokenizer)
    hashes, counts = tokens.word_hashes.copy(), np.bincount(tokens.ids, minlength=len(tokens.words))
    hashes[np.argsort(-counts, kind="stable")[: typical.function_word_count(len(counts))]] = 0
    cell_of = positions(tokens.words, words)
    limits = drawing.limits_of(counts, wanted[cell_of] * (cell_of >= 0))
    found = drawing.single_tokens(limits, tokens.ids, tokens.offsets)
    cells, owners = cell_of[tokens.ids[found.starts]], tokens.documents[found.rows]
    near = typical.company(hashes, tokens.ids, tokens.offsets, found)
    is_short = np.diff(tokens.offsets)[found.rows] < _SHORTEST_PASSAGE
    best = typical.most_typical(cells, owners, near, is_short, wanted)
    quoted = list(sentences(documents, owners[best], tokens.places[found.starts[best]]))
    return pd.DataFrame({"cell": cells[best], "sentence": quoted})
