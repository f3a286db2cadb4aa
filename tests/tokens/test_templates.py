"""Families of near-duplicates, against planted ones and the definition written out plainly."""

import numba
import numpy as np
import pandas as pd
import pytest

import langvar
from langvar.hashing import rekey
from langvar.tokens import templates
from tests import synthetic

HASHES = rekey(np.arange(10_000, dtype=np.uint64), 0)


def copies(documents, parts=1):
    families, found = templates.Families(HASHES, sum(map(len, documents)), len(documents)), []
    for numbers in np.array_split(np.arange(len(documents)), parts):
        own = [documents[number] for number in numbers]
        offsets = np.cumsum([0, *map(len, own)])
        found += families.copies(np.concatenate(own), offsets[:-1], offsets[1:]).tolist()
    return np.array(found), families


def varied(template, changes, random):
    document = template.copy()
    document[random.choice(len(template), changes, replace=False)] = random.integers(
        700, 10_000, changes
    )
    return document


def shared(document, original):
    triples = {tuple(original[at : at + 3]) for at in range(len(original) - 2)}
    starts = [at for at in range(len(document) - 2) if tuple(document[at : at + 3]) in triples]
    return len({at + step for at in starts for step in range(3)}) / max(
        len(document), len(original)
    )


@pytest.mark.parametrize(("length", "changes"), [(30, 1), (60, 4), (3000, 150)])
def test_a_family_is_found_among_other_text(length, changes):
    random = np.random.default_rng(length)
    template = random.integers(700, 10_000, length)
    documents = synthetic.documents(60_000, 0, sentences=3)
    documents += [varied(template, changes, random) for _ in range(300)]
    order = random.permutation(len(documents))
    found, families = copies([documents[number] for number in order], parts=3)
    assert not found[order < 2000].any() and found[order >= 2000].sum() >= 297
    size, original = families.largest()
    assert size > 150 and shared(original, template) > 0.8


def test_every_copy_meets_the_definition():
    random = np.random.default_rng(0)
    sources = random.integers(700, 10_000, (100, 40))
    documents = [*sources, *(varied(one, n, random) for one in sources for n in (1, 6, 12))]
    found, _ = copies(documents)
    for number in np.flatnonzero(found):
        originals = [documents[n] for n in np.flatnonzero(~found[:number])]
        assert max(shared(documents[number], one) for one in originals) >= templates.SHARED
    assert found[100::3].all() and not found[:100].any() and found[102::3].sum() < 10


def test_documents_that_only_open_alike_are_no_family():
    random = np.random.default_rng(0)
    opening = random.integers(700, 10_000, 17)
    assert not copies([np.r_[opening, random.integers(700, 9999, 13)] for _ in range(50)])[0].any()


def test_short_documents_are_no_family():
    random = np.random.default_rng(0)
    template = random.integers(700, 10_000, 29)
    assert not copies([varied(template, 1, random) for _ in range(300)])[0].any()


def test_a_family_is_still_found_once_memory_is_full(monkeypatch):
    monkeypatch.setattr(templates, "REMEMBERED_TOKENS", 3000)
    random = np.random.default_rng(0)
    template = random.integers(700, 10_000, 30)
    documents = synthetic.documents(60_000, 0, sentences=3)
    documents[::5] = [varied(template, 1, random) for _ in documents[::5]]
    found, _ = copies(documents)
    assert found[::5].sum() == found.sum() >= 398


def test_a_crowded_table_of_bands_gives_what_a_dict_does():
    @numba.njit
    def first_owners(signatures, bands):
        for row in range(len(signatures)):
            templates._enter(signatures[row], bands, row + 1)
        lanes = range(0, signatures.shape[1], 2)
        return [templates._original(own, lane, bands) for own in signatures for lane in lanes]

    signatures, owners = np.random.default_rng(0).integers(40, size=(200, 16), dtype=np.uint32), {}
    pairs = enumerate(map(tuple, signatures.reshape(-1, 2)))
    expected = [owners.setdefault(pair, at // 8 + 1) for at, pair in pairs]
    assert first_owners(signatures, np.zeros(8 * (len(owners) // 8 + 2), np.uint64)) == expected


def test_a_template_counts_once_and_is_shown(tmp_path):
    rows = synthetic.records([2000, 2001], step=0)
    notice = (
        "Your post {} was removed because the light was off. Please read the rules and t1w0 again. "
        "This was done by a program, so write to the people who run this place."
    )
    rows += [{"year": 2001, "text": notice.format(number)} for number in range(300)]
    result = langvar.run(pd.DataFrame(rows), by="year", out=tmp_path)
    assert result.summary["records"]["dropped"] == {"near-duplicate": 299}
    assert result.explain("light")["count"].tolist() == [0, 1]
    assert len(result.explain("light", examples=5)["examples"][1]) <= 1
    (note,) = (one for one in result.summary["notes"] if one.startswith("Templates"))
    page = (tmp_path / "report.html").read_text()
    assert "32% of 2001" in note and "had 300" in note
    assert all("was removed because the light" in text for text in (note, page))

    job = {"by": "year", "until": "tokens", "out": tmp_path}
    kept = langvar.run(pd.DataFrame(rows), **job, tokens={"duplicates": "drop-exact"})
    assert kept.summary["records"]["dropped"] == {}
    private = langvar.run(pd.DataFrame(rows), **job, tokens={"examples": False})
    assert "had 300" in str(private.summary) and "light" not in str(private.summary)
