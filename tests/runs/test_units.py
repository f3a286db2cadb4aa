"""Units, checked on the text that each model was really trained on."""

from collections import Counter
from itertools import combinations

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import langvar
from langvar.stages import train_joint
from langvar.store import slices
from langvar.store.models import ModelReader
from tests import synthetic
from tests.stored import inside

QUICK = {"by": "year", "until": "vectors", "train.epochs": 1, "train.min_count": 1}


def signed(authors, years=(2000, 2001), tokens=10_000):
    """Each document has a word of its own, and one that only its author uses."""
    rows = synthetic.records(years, tokens, step=0)
    for number, row in enumerate(rows):
        row["author"] = author = authors(number, row["year"])
        row["text"] = f"by{author} doc{number} {row['text']}"
    return pd.DataFrame(rows)


def nested(number, year):
    return f"{year}x{number % 25}"


def spanning(number, year):
    return f"{number % 25}"


def seen(run, model, prefix):
    reader = ModelReader(run.folder, model)
    counts = zip(reader.words().to_pylist(), reader.counts().tolist(), strict=True)
    return Counter({word: count for word, count in counts if word.startswith(prefix)})


def test_halves_and_controls_have_different_documents(tmp_path, monkeypatch):
    monkeypatch.setattr(slices, "ROW_GROUP_TOKENS", 1500)
    frame = signed(nested, tokens=24_000)[160:]  # 80 documents, and 240.
    run = inside(langvar.run(frame, out=tmp_path, **QUICK))
    assert (run.summary.budget, run.summary.budget_set_by) == (8000, "2000")  # Of 80 * 102.
    for trained in run.catalog.trained:
        first, second = (seen(run, half, "doc") for half in trained.halves)
        assert len(first) == len(second) == 40 and not first & second
        assert first + second == seen(run, trained.main, "doc")
        assert {int(word[3:]) // 240 for word in first + second} == {int(trained.name) - 2000}

    pools = [
        [seen(run, h, "doc") for one in pool for h in one.halves] for pool in run.catalog.controls
    ]
    assert len(pools) == 2 and pools[0] != pools[1]
    for pool, models in zip(pools, run.catalog.controls, strict=True):
        assert len({half.tokens for one in models for half in one.halves}) == 1
        assert not any(first & second for first, second in combinations(pool, 2))
        for half in pool:
            assert 0.2 < np.mean([int(word[3:]) < 240 for word in half]) < 0.8 and len(half) >= 38


def test_no_author_is_in_two_halves(tmp_path):
    run = inside(langvar.run(signed(nested), unit="author", out=tmp_path, **QUICK))
    assert not run.catalog.shares_units and run.summary.units == {"2000": 25, "2001": 25}
    for group in (run.catalog.trained, *run.catalog.controls):
        authors = [set(seen(run, half, "by")) for one in group for half in one.halves]
        assert min(map(len, authors)) >= 10
        assert not any(first & second for first, second in combinations(authors, 2))


def test_an_author_of_many_slices_keeps_to_one_side(tmp_path):
    frame = signed(spanning, range(2000, 2005))
    run = inside(langvar.run(frame, unit="author", out=tmp_path, **QUICK))
    everyone = [*run.catalog.trained, *run.catalog.controls[0]]
    firsts = [set(seen(run, one.halves.first, "by")) for one in everyone]
    seconds = [set(seen(run, one.halves.second, "by")) for one in everyone]
    assert run.catalog.shares_units and not set.union(*firsts) & set.union(*seconds)
    assert min(map(len, firsts + seconds)) >= 11


def test_shuffled_labels_move_whole_authors(tmp_path, monkeypatch):
    labels, rounds = {}, train_joint._JointText._rounds

    def watched(corpus):
        for table in rounds(corpus):
            for label, ids in zip(
                table["slice"].to_pylist(), table["tokens"].to_pylist(), strict=True
            ):
                author = corpus.words[ids[0]].as_py()
                labels.setdefault((corpus.model.shuffled, author), set()).add(label)
            yield table

    monkeypatch.setattr(train_joint._JointText, "_rounds", watched)
    job = QUICK | {"unit": "author", "train.model": "localized", "terms.words": ["t1w0"]}
    langvar.run(signed(nested), out=tmp_path, **job)
    assert len(labels) == 100 and {len(own) for own in labels.values()} == {1}
    moved = [
        labels[True, author] != own for (shuffled, author), own in labels.items() if not shuffled
    ]
    assert 0.25 < np.mean(moved) < 0.75


def test_a_prolific_author_gives_a_bounded_share(tmp_path):
    frame = signed(lambda n, year: f"{year}x{0 if n % 2 else n}", tokens=30_000)
    result = langvar.run(frame, unit="author", out=tmp_path, **QUICK)
    authors = seen(inside(result), inside(result).catalog.mains[0], "by")
    assert 0.04 < authors["by2000x0"] / authors.total() < 0.06 and len(authors) > 140
    assert any("One author has 50% of 2000" in note for note in result.summary["notes"])


def test_one_huge_text_is_halved_in_blocks(tmp_path):
    rows = [
        {"year": year, "text": " ".join(f"w{n // 1000} x{n % 7}y{year}" for n in range(40_000))}
        for year in (2000, 2001)
    ]
    result = langvar.run(pd.DataFrame(rows), out=tmp_path, **QUICK)
    assert result.slices[["documents", "tokens"]].values.tolist() == [[1, 80_000]] * 2
    run = inside(result)
    places = {int(word[1:]) for word in seen(run, run.catalog.trained[0].halves.first, "w")}
    assert len(places) >= 20 and min(places) < 10 and max(places) >= 30
    assert "Under 20 units (by document) in 2000 (1)" in result.summary["warnings"][0]


def test_a_slice_of_one_short_document_gives_nearly_all_its_text(tmp_path):
    frame = pd.DataFrame(synthetic.records([2000, 2001], 6000))
    frame.loc[len(frame)] = (
        2002,
        " ".join(row["text"] for row in synthetic.records([0], 1800, seed=1)),
    )
    result = langvar.run(frame, out=tmp_path, **QUICK)
    assert result.summary["budget"] >= 1700 and result.slices["documents"][2] == 1


def test_a_slice_that_is_nearly_one_unit_does_not_starve_the_others(tmp_path):
    frame = signed(lambda n, year: f"x{n > 200}" if year == 2002 else n, range(2000, 2003))
    result = langvar.run(frame, unit="author", out=tmp_path, **QUICK)
    assert list(result.summary["set_aside"]) == ["2002"] and result.summary["budget"] == 10_000


def test_an_empty_unit_gives_no_false_assurance(tmp_path):
    frame, job = signed(nested), QUICK | {"unit": "author", "until": "tokens", "out": tmp_path}
    with pytest.raises(langvar.LangvarError, match="'author' is empty in every record"):
        langvar.run(frame.assign(author=""), **job)
    frame.loc[::2, "author"] = None
    assert "50% of the text has no author" in langvar.run(frame, **job).summary["warnings"][0]


@pytest.mark.parametrize("kind", ["file", "pandas", "dask"])
def test_no_name_is_stored_and_frames_agree_with_files(tmp_path, kind):
    frame = pd.DataFrame(synthetic.records([2000, 2001], 5000))
    frame["Who"] = [f"Quetzalcoatl {number % 25}" for number in range(len(frame))]
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", frame.to_dict("records"))
    given = {"file": file, "pandas": frame, "dask": dd.from_pandas(frame, npartitions=2)}[kind]
    job = {"by": "year", "unit": "who", "train.epochs": 2}
    result = langvar.run(given, out=tmp_path / "out", **job)
    assert result.distances.equals(langvar.run(file, out=tmp_path / "file", **job).distances)
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    contents = [
        pd.read_parquet(path).to_csv().encode() if path.suffix == ".parquet" else path.read_bytes()
        for path in files
    ]
    assert len(contents) > 50 and not any(b"Quetzalcoatl" in content for content in contents)


def comments(author):
    return [
        {"subreddit": str(row["year"]), "created_utc": 0, "body": row["text"], "author": author(n)}
        for n, row in enumerate(synthetic.records([2000, 2001], 5000))
    ]


@pytest.fixture
def reddit(command, tmp_path):
    def run(author, *flags):
        file = synthetic.write_jsonl(tmp_path / "RC_2015-01", comments(author))
        return command("run", file, "--by", "subreddit", "--out", tmp_path / "out", *flags)

    return run


def test_the_unit_is_named_and_counted_and_deleted_authors_stand_alone(reddit, tmp_path):
    ended = reddit(lambda n: f"user{n % 10}" if n % 50 < 45 else "[deleted]")
    assert langvar.open(tmp_path / "out").summary["units"] == {"2000": 15, "2001": 15}
    assert "the author as the unit (15 in a slice)" in ended.stdout
    assert "Under 20 units (by author) in 2000 (15), 2001 (15)" in ended.stderr
    assert "The unit is <bdi>author</bdi>" in (tmp_path / "out/report.html").read_text()


def test_a_slice_of_one_unit_is_refused_unless_the_unit_came_by_default(reddit, tmp_path):
    ended = reddit(lambda n: "alone" if n < 50 else f"user{n}", "--unit", "author")
    assert ended.returncode == 1 and "One author has all the text of 2000," in ended.stderr
    ended = reddit(lambda n: "alone" if n < 50 else f"user{n}")
    assert ended.returncode == 0 and "One author wrote all of 2000, so documents" in ended.stderr
    assert "but the document in the 1 that one author wrote" in " ".join(ended.stdout.split())
    assert "its documents were the units" in str(langvar.open(tmp_path / "out").methods)


def test_identical_slices_are_named_and_are_not_closer_than_zero(tmp_path):
    frame = pd.DataFrame(synthetic.records([2000], 40_000))
    copies = pd.concat([frame.assign(year=year) for year in range(2000, 2004)])
    result = langvar.run(copies, by="year", until="distances", out=tmp_path)
    assert "Slices share their text: 100% of 2000 is also in 2001" in result.summary["warnings"][0]
    assert (result.distances["divergence"].abs() < 0.02 * result.distances["noise"]).all()


@pytest.mark.parametrize("engine", ["simd", "gensim"])
def test_untrained_vectors_get_a_warning(tmp_path, engine):
    def warns(alpha):
        job = {"by": "year", "until": "vectors", "controls": False, "train.engine": engine}
        frame = pd.DataFrame(synthetic.records([2000, 2001]))
        result = langvar.run(frame, out=tmp_path, **job, **{"train.alpha": alpha})
        return any(
            "hardly moved the vectors of 2000" in text for text in result.summary["warnings"]
        )

    assert warns(1e-9) and not warns(0.025)
