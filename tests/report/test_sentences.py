"""Example sentences and their citations, against the inputs and cases worked by hand."""

import re

import numpy as np
import pytest

from langvar.report import citations
from langvar.result.sentences import sentence
from langvar.result.typical import most_typical
from langvar.result.usage import Usages
from tests.report.reader import PHRASE, posts
from tests.stored import inside

LONG = "so it goes ön, and ön " * 20


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He said "go." So J. Doe [went] home. Then', "So J. Doe went home."),
        ("In 1999. Mr. Doe\r\n  [went] at 3.5 knots?” No", "Mr. Doe went at 3.5 knots?”"),
        ("A title\n\nWe [went], then\x1equoted", "We went, then"),
        ("是。我们[走]了。否", "我们走了。"),
        ("one line\nand we [went] on\nanother", "and we went on"),
        (f"{LONG}we [went]. No", f"…{LONG[-146:].partition(' ')[2]}we went."),
        (f"[Went] {LONG}", f"Went {LONG[:149].rpartition(' ')[0]}…"),
    ],
)
def test_a_sentence_is_cut_around_its_use(text, expected):
    assert sentence(*re.split(r"[][]", text)) == expected


def test_the_typical_use_has_the_company_that_others_share():
    river, water, loan, odd = 11, 22, 44, 88
    uses = [
        # The cell, the document, the company, and whether it is poor.
        (0, 1, [odd, 0], False),
        (0, 2, [river, water], True),
        (0, 3, [river, 5], False),
        (0, 3, [river, water], False),
        (0, 4, [water, 6], False),
        (1, 5, [river, 0], False),
        (1, 6, [loan, 0], False),
        (1, 7, [loan, 0], False),
    ]
    cells, documents, near, is_poor = map(np.array, zip(*uses, strict=True))
    chosen = most_typical(cells, documents, near.astype(np.uint64), is_poor, np.array([3, 2]))
    assert chosen.tolist() == [3, 4, 0, 6, 5]


@pytest.mark.parametrize(
    ("target", "pattern", "view"),
    [("t3w7", "t3w7", {}), (PHRASE, PHRASE, {}), ("t4w1*", r"t4w1\d*", {"by": "side"})],
)
def test_each_sentence_is_in_the_document_that_it_cites(runs, target, pattern, view):
    asked = runs("posts").view(**view) if view else runs("posts")
    by_id, usage = {row["id"]: row for row in posts()}, asked.explain(target, examples=3)
    assert usage["examples"].map(len).tolist() == usage["count"].clip(upper=3).tolist()
    for row in usage.itertuples():
        for example, source in zip(row.examples, row.sources, strict=True):
            post = by_id[source.split(", ")[0]]
            assert (source.split(", ")[1], row.slice) == (
                post["date"],
                post[view.get("by", "room")],
            )
            assert re.search(rf"(?i)\b{pattern}\b", example)
            assert example in re.split(r"(?<=\.) ", post["text"])


@pytest.mark.parametrize(
    ("spelled", "is_shown"),
    [
        ("{id}", True),
        ("2016.{number}", True),
        ("{author}", False),
        ("x{author}{number}", False),
        ("{shouted}7", False),
        ("by_{initials}_{number}", False),
        ("/data/{number}.txt", False),
    ],
)
def test_the_page_cites_no_id_that_could_tell_a_unit(runs, spelled, is_shown):
    run, by_id = inside(runs("posts")), {row["id"]: row for row in posts()}
    usages = Usages(run, ["big"], ["the", "of"])
    quotes = usages.quotes(usages.counts(), np.full((2, 1), 4))
    own = [by_id[name] for name in quotes["document"]]
    ids = [
        spelled.format(**row, number=row["id"][1:], shouted=row["author"].upper(), initials="ab")
        for row in own
    ]
    sources, are_numbered = citations.sources(run, quotes.assign(document=ids))
    numbers = {name: f"document {at}" for at, name in enumerate(dict.fromkeys(ids), 1)}
    names = ids if is_shown else [numbers[name] for name in ids]
    assert sources == [f"{name}, {row['date']}" for name, row in zip(names, own, strict=True)]
    assert are_numbered != is_shown
