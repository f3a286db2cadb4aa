"""Parts store ids and weights as narrow as they can, and must give back what they were given."""

import numpy as np
import pyarrow as pa
import pytest

from langvar.store import parts
from langvar.store.folder import Folder
from langvar.store.part_writer import PartWriter
from langvar.tokens import passages


def stored(folder, ids, weight):
    """Each row of `ids` is a document, and id n is the word wn."""
    count, length = ids.shape
    rows, zeros = np.arange(count), np.zeros(count, np.uint64)
    offsets, keys, weights = np.arange(count + 1) * length, rows.astype(np.uint64), rows % weight
    weights[-1] = weight - 1
    table = passages.build(ids.ravel(), offsets, rows, keys, zeros, zeros, weights + 1)
    words = pa.array([f"w{number}" for number in range(ids.max() + 1)], pa.large_string())
    with PartWriter(folder, "attempt") as writer:
        writer.add(parts.PASSAGES, parts.Rows(table, pa.array(["a"]), words))
        return writer.finish(), table


@pytest.mark.parametrize(
    ("distinct", "weight"), [(255, 1), (257, 1), (65_537, 1), (256, 256), (65_536, 2**32 + 1)]
)
def test_ids_and_weights_come_back_at_every_width(tmp_path, distinct, weight):
    folder, ids = Folder(str(tmp_path)), np.random.default_rng(0).permutation(distinct)[:, None]
    written, table = stored(folder, np.hstack([ids, ids[::-1]]), weight)
    (rows,) = parts.PartReader(folder, written, "a", "a").rows(parts.PASSAGES)
    spelled = rows.words.take(passages.flat(rows.table)[0]).to_pylist()
    assert spelled == [f"w{number}" for number in passages.flat(table)[0]]
    assert rows.table.drop_columns("tokens").to_pydict() == table.drop_columns("tokens").to_pydict()


def test_the_repeated_ids_of_ngrams_are_compressed(tmp_path):
    folder, years = Folder(str(tmp_path)), 100
    ngrams = np.random.default_rng(0).integers(0, 1000, (300, 5))
    stored(folder, ids := np.repeat(ngrams, years, axis=0), weight=2)
    assert sum(folder.sizes("attempt").values()) < ids.size
