"""Tokenized text as Arrow tables, and the operations that order, merge and cut it.

A row is a passage: `slice` (a code), `key` (its document's identity), `unit` (a hash of whoever
wrote it), `passage` (its place in the document), `weight` (how often the document occurs) and
`tokens`. Until a slice is stored, a `unit` of 0 stands for none.

More columns go with the rows: `marks`, and for running text its `document`'s number, its `start`
among that document's tokens, and the document's `day`, kept fields and hashed `id`.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from langvar.hashing import rekey, seed_of

COLUMNS = ["slice", "key", "unit", "passage", "weight", "tokens"]
_SHORTEST_BLOCK = 50
#: Rows that are equal in these are one. `settling` explains `record`, which n-grams lack.
_IDENTITY = ("slice", "key", "unit", "record", "passage")
# Parquet writes and reads columns that cannot be null twice as fast.
_TOKENS = pa.list_(pa.field("element", pa.int32(), nullable=False))


def build(
    ids: np.ndarray,
    offsets: np.ndarray,
    documents: np.ndarray,
    keys: np.ndarray,
    slices: np.ndarray,
    units: np.ndarray,
    weights: np.ndarray,
) -> pa.Table:
    """A table from a tokenized batch. `slices`, `units` and `weights` are by document."""
    columns = {
        "slice": slices[documents].astype(np.int32),
        "key": keys,
        "unit": units[documents],
        "passage": _places(np.diff(documents, prepend=-1) != 0).astype(np.int32),
        "weight": weights[documents],
        "tokens": pa.nulls(len(keys)),
    }
    return with_tokens(pa.table(columns), ids, offsets)


def column(table: pa.Table, name: str) -> np.ndarray:
    return table[name].to_numpy()


def replace(table: pa.Table, **columns: np.ndarray | pa.Array) -> pa.Table:
    for name, values in columns.items():
        table = table.set_column(table.column_names.index(name), name, pa.array(values))
    return table


def only(table: pa.Table, is_kept: np.ndarray) -> pa.Table:
    """`table.filter(is_kept)`, which would copy the tokens one by one."""
    from langvar.tokens.gather import take_runs

    if is_kept.all():
        return table
    rest = replace(table, tokens=pa.nulls(len(table))).filter(is_kept)
    return with_tokens(rest, *take_runs(*flat(table), np.flatnonzero(is_kept)))


def lengths(table: pa.Table) -> np.ndarray:
    return pc.list_value_length(table["tokens"]).to_numpy().astype(np.int64)


def uses(table: pa.Table) -> np.ndarray:
    """Each row's tokens, times how often it occurs."""
    return lengths(table) * column(table, "weight")


def flat(table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """All the token ids, and the offsets of the passages in them."""
    offsets = np.concatenate([[0], np.cumsum(lengths(table))])
    return pc.list_flatten(table["tokens"]).to_numpy(), offsets


def with_tokens(table: pa.Table, ids: np.ndarray, offsets: np.ndarray) -> pa.Table:
    ids = ids.astype(np.int32, copy=False)
    tokens = pa.ListArray.from_arrays(offsets.astype(np.int32), ids, _TOKENS)
    field = pa.field("tokens", _TOKENS, nullable=False)
    return table.set_column(table.column_names.index("tokens"), field, tokens)


def renumber(table: pa.Table, new_ids: np.ndarray) -> pa.Table:
    from langvar.tokens.gather import look_up  # Numba is slow to import, and a result needs none.

    ids, offsets = flat(table)
    return with_tokens(table, look_up(new_ids, ids), offsets)


def join(tables: list[pa.Table], new_ids: Sequence[np.ndarray]) -> pa.Table:
    """One table of them all, each renumbered. Empties the list as it goes, to free its memory."""
    from langvar.tokens.gather import look_up

    rows = pa.concat_tables(replace(one, tokens=pa.nulls(len(one))) for one in tables)
    offsets = np.append(0, np.cumsum(np.concatenate([lengths(one) for one in tables])))
    joined, at = np.empty(offsets[-1], np.int32), 0
    for own in new_ids:
        ids = pc.list_flatten(tables.pop(0)["tokens"]).to_numpy()
        at += len(look_up(own, ids, joined[at : at + len(ids)]))
    return with_tokens(rows.combine_chunks(), joined, offsets)


def unify(dictionaries: Sequence[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """One dictionary for several, and each one's ids in it. The first keeps its ids."""
    encoded = pc.dictionary_encode(pa.concat_arrays(dictionaries))
    ends = np.cumsum([len(words) for words in dictionaries])
    return encoded.dictionary, np.split(encoded.indices.to_numpy(), ends[:-1])


def count_words(table: pa.Table, counts: np.ndarray) -> None:
    """Add to `counts` how often each id occurs, with the rows' weights."""
    from langvar.tokens.gather import add_counts

    add_counts(counts, *flat(table), column(table, "weight"))


def with_own_ids(
    table: pa.Table, rows: np.ndarray, firsts: np.ndarray
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """These rows, in which each group, from one of `firsts` on, has a range of ids to itself.

    Also gives the old id of each new one, and the bounds of the ranges.
    """
    from langvar.tokens.gather import take_groups

    ids, offsets, old_ids, bounds = take_groups(*flat(table), rows, firsts)
    taken = replace(table, tokens=pa.nulls(len(table))).take(rows)
    return with_tokens(taken, ids, offsets), old_ids, bounds


def compacted(table: pa.Table, words: pa.Array) -> tuple[pa.Table, pa.Array]:
    """With a dictionary of just the words that it uses."""
    table, old_ids, _ = with_own_ids(table, np.arange(len(table)), np.zeros(1, np.int64))
    return table, words.take(old_ids)


def order_by_code(codes: np.ndarray) -> np.ndarray:
    """A stable `argsort`. NumPy's takes linear time on numbers of up to 16 bits."""
    return np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")


def key_order(table: pa.Table, then: Sequence[str]) -> np.ndarray:
    """The rows by slice, by key, and `then` by other columns, which few rows need."""
    keys = column(table, "key")
    order = np.argsort(keys)
    is_repeat = np.diff(keys[order]) == 0
    if is_repeat.any():
        tied = np.flatnonzero(np.append(is_repeat, False) | np.append(False, is_repeat))
        names = ["key", *then]
        rows = table.select(names).take(order[tied])
        order[tied] = order[tied][pc.sort_indices(rows, [(n, "ascending") for n in names])]
    return order[order_by_code(column(table, "slice")[order])]


def merge(table: pa.Table) -> pa.Table:
    """Order by slice and key, with one unit's equal documents as one, of their summed weight."""
    from langvar.tokens.gather import take_runs

    rows = replace(table, tokens=pa.nulls(len(table))).combine_chunks()
    identity = [name for name in _IDENTITY if name in rows.column_names]
    order = key_order(rows, identity[2:] + ["document"] * ("document" in rows.column_names))
    starts = run_starts(*(column(rows, name)[order] for name in identity))
    weights = np.add.reduceat(column(rows, "weight")[order], starts)
    merged = replace(rows.take(order[starts]), weight=weights)
    return with_tokens(merged, *take_runs(*flat(table), order[starts]))


def by_slice(table: pa.Table) -> Iterator[tuple[int, pa.Table]]:
    """Each run of rows with one slice code."""
    codes = column(table, "slice")
    starts = run_starts(codes)
    for start, size in zip(starts, np.diff(starts, append=len(codes)), strict=True):
        yield int(codes[start]), table.slice(start, size)


def document_sizes(table: pa.Table) -> np.ndarray:
    """For each row of running text, the tokens in its whole document."""
    starts = run_starts(column(table, "document"))
    return np.repeat(np.add.reduceat(lengths(table), starts), np.diff(starts, append=len(table)))


def seeded_keys(keys: np.ndarray, seed: int) -> np.ndarray:
    return rekey(keys, seed_of(seed))


def with_own_units(table: pa.Table) -> pa.Table:
    """A document that has no unit becomes its own.

    The key is hashed again, or else a slice's first rows would all be in its first folds.
    """
    units = column(table, "unit")
    return replace(table, unit=np.where(units == 0, rekey(column(table, "key"), 0), units))


def copy_numbers(table: pa.Table) -> np.ndarray:
    """In key order: for each row, how many documents of its slice and key come before its own."""
    documents = np.cumsum(column(table, "passage") == 0)
    starts = run_starts(column(table, "slice"), column(table, "key"))
    return documents - np.repeat(documents[starts], np.diff(starts, append=len(table)))


def cut_long(table: pa.Table, longest: np.ndarray, block: np.ndarray) -> pa.Table:
    """Give each `block` tokens of a document of over `longest` tokens a key of their own.

    Both are by slice code.
    """
    codes = column(table, "slice")
    is_long = document_sizes(table) > longest[codes]
    table = _split_passages(table, is_long, np.maximum(block[codes], _SHORTEST_BLOCK))
    sizes, keys, codes = lengths(table), column(table, "key"), column(table, "slice")
    before = np.cumsum(sizes) - sizes
    first = np.arange(len(table)) - _places(column(table, "passage") == 0)
    blocks = rekey(~keys, (before - before[first]) // block[codes])
    return replace(table, key=np.where(document_sizes(table) > longest[codes], blocks, keys))


def _split_passages(table: pa.Table, chosen: np.ndarray, most: np.ndarray) -> pa.Table:
    """With the passages of the `chosen` rows cut every `most` tokens."""
    from langvar.tokens import marks

    ids, offsets = flat(table)
    rows = np.repeat(np.arange(len(table)), np.where(chosen, -(-np.diff(offsets) // most), 1))
    within = _places(np.diff(rows, prepend=-1) != 0)
    split = replace(table, tokens=pa.nulls(len(table))).take(rows)
    numbers = _places((column(split, "passage") == 0) & (within == 0)).astype(np.int32)
    starts = np.append(offsets[rows] + within * most[rows], len(ids))
    split = replace(split, start=column(split, "start") + (within * most[rows]).astype(np.int32))
    split = replace(
        split, passage=numbers, marks=marks.packed(marks.unpacked(table, offsets), starts)
    )
    return with_tokens(split, ids, starts)


def token_range(table: pa.Table, start: int, stop: int) -> pa.Table:
    """The tokens from `start` up to `stop`. The passages at the two ends may be cut."""
    ids, offsets = flat(table)
    if start <= 0 and stop >= len(ids):
        return table
    offsets = offsets.clip(max(start, 0), max(stop, 0))
    return with_tokens(table, ids, offsets).filter(np.diff(offsets) > 0)


def starts_of(table: pa.Table, sizes: np.ndarray) -> pa.Table:
    """So many tokens from the start of each passage. One that gives none is left out."""
    table, sizes = table.filter(sizes > 0), sizes[sizes > 0]
    ids, offsets = flat(table)
    cut = np.flatnonzero(sizes < np.diff(offsets))
    if not len(cut):
        return table
    unwanted = np.concatenate(
        [np.arange(offsets[row] + sizes[row], offsets[row + 1]) for row in cut]
    )
    return with_tokens(table, np.delete(ids, unwanted), np.append(0, np.cumsum(sizes)))


def regroup(tables: Iterable[pa.Table], tokens: int) -> Iterator[pa.Table]:
    """The same rows, in groups of about `tokens` that do not depend on how they came."""
    held: list[pa.Table] = []
    done = current = 0
    for table in tables:
        sizes = lengths(table)
        groups = (done + np.cumsum(sizes) - sizes) // tokens
        done += int(sizes.sum())
        starts = run_starts(groups)
        for start, size in zip(starts, np.diff(starts, append=len(table)), strict=True):
            if groups[start] != current and held:
                yield pa.concat_tables(held)
                held = []
            current = groups[start]
            held.append(table.slice(start, size))
    if held:
        yield pa.concat_tables(held)


def run_starts(*columns: np.ndarray) -> np.ndarray:
    """Where any of the columns differs from the row before."""
    new = np.zeros(len(columns[0]), bool)
    new[:1] = True
    for values in columns:
        new[1:] |= values[1:] != values[:-1]
    return np.flatnonzero(new)


def _places(first: np.ndarray) -> np.ndarray:
    """Each row's distance from the last row marked `first`."""
    rows = np.arange(len(first))
    return rows - np.maximum.accumulate(np.where(first, rows, 0))
