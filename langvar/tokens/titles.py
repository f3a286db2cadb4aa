"""How often each word occurs in each slice's titles."""

import numpy as np
import pyarrow as pa

from langvar.tokens.tokenizer import Tokens

_SCHEMA = pa.schema({"slice": pa.int32(), "word": pa.large_string(), "count": pa.int64()})
_MOST_HELD = 32


def count_titles(titles: Tokens, slices: np.ndarray) -> pa.Table:
    """`slice, word, count`. `slices` has a code for each title."""
    codes = np.repeat(slices[titles.documents].astype(np.int64), np.diff(titles.offsets))
    pairs, counts = np.unique(codes << 32 | titles.ids, return_counts=True)
    return pa.table([pairs >> 32, titles.words.take(pairs & 0xFFFFFFFF), counts], schema=_SCHEMA)


class TitleCounts:
    def __init__(self) -> None:
        self._held = [_SCHEMA.empty_table()]

    def merge(self, counts: pa.Table) -> None:
        self._held.append(_summed(counts.cast(_SCHEMA)))
        if len(self._held) > _MOST_HELD:
            self._held = [self.table()]

    def table(self) -> pa.Table:
        return _summed(pa.concat_tables(self._held))


def _summed(table: pa.Table) -> pa.Table:
    sums = table.group_by(["slice", "word"], use_threads=False).aggregate([("count", "sum")])
    return sums.select(["slice", "word", "count_sum"]).rename_columns(_SCHEMA.names)
