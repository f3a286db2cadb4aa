import numpy as np
import pyarrow as pa
import pytest

from langvar.hashing import rekey
from langvar.tokens import passages, units


@pytest.mark.parametrize(("held", "error"), [(10**6, 0), (5000, 0.06)])
def test_units_are_counted_in_bounded_memory(monkeypatch, held, error):
    monkeypatch.setattr(units, "_MOST_HELD", held)
    writers = np.random.default_rng(0).integers(50_000, size=100_000)
    writers[::10] = 7
    tally = units.UnitTally()
    for own in np.split(rekey(writers.astype(np.uint64), 0), 100):
        table = pa.table(
            {"key": own, "unit": own, "weight": [1] * len(own), "tokens": pa.nulls(len(own))}
        )
        tally.add(passages.with_tokens(table, np.zeros(3 * len(own)), 3 * np.arange(len(own) + 1)))
        assert len(tally._units) <= held
    assert tally.count == pytest.approx(len(set(writers)), rel=error)
    assert tally.largest_unit == 3 * np.count_nonzero(writers == 7)
    assert tally.profile()["bin_tokens"].sum() == 300_000
