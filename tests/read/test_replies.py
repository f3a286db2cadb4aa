import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar.read import units
from tests.read.reader import lines, load, numbered, seeded, write


def listing(posts):
    things = [{"kind": "t1", "data": post} for post in posts]
    more = {"kind": "more", "data": {"count": 2, "children": ["x", "y"]}}
    return {"kind": "Listing", "data": {"after": None, "children": [*things, more]}}


SHAPES = {
    "list": lambda posts: posts,
    "keyed": lambda posts: {f"k{n}": post for n, post in enumerate(posts)},
    "reddit": lambda posts: listing(posts) if posts else "",
    "graph": lambda posts: {"edges": [{"node": post} for post in posts], "totalCount": 1},
}
THREAD = {
    "id": "p",
    "forum": "a",
    "author": "ann",
    "title": "Tides",
    "date": "2001-01-01",
    "content": "first",
    "comments": [
        {"author": "bo", "text": "second", "created_at": "2002-02-02"},
        {"author": "cy", "forum": "b", "text": None, "replies": [{"text": "third"}]},
    ],
}


@seeded
@given(
    parents=st.lists(st.integers(0, 99), max_size=12),
    shape=st.sampled_from(sorted(SHAPES)),
    save=st.sampled_from([lines, json.dumps, lambda records: json.dumps(records[0], indent=1)]),
)
def test_every_post_of_any_tree_is_read_once(tmp_path, parents, shape, save):
    parents = [None, *(parent % (n + 1) for n, parent in enumerate(parents))]

    def post(n):
        below = [post(child) for child, parent in enumerate(parents) if parent == n]
        return {"author": f"u{n}", "text": f"post {n}", "replies": SHAPES[shape](below)}

    outcome = load(write(tmp_path / "a.json", save([post(0) | {"f": "a"}])), "f", unit="author")
    expected = [(("a", f"post {n}"), units.hashes([f"u{n}"])[0]) for n in range(len(parents))]
    assert sorted(zip(outcome.rows, outcome.units, strict=True)) == sorted(expected)
    assert not outcome.dropped and not outcome.warnings


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_what_a_reply_takes_from_its_parent(tmp_path, name):
    path = write(tmp_path / name, lines([THREAD]))
    if name == "a.parquet":
        pd.DataFrame([THREAD]).to_parquet(path)
    outcome = load(path, "forum,year")
    assert outcome.rows == [("a/2001", "first"), ("a/2002", "second"), ("b/2001", "third")]
    assert (outcome.titles, outcome.dropped) == (["Tides", "", ""], {"no text": 1})
    assert load(path, "id").rows == [("p", "first")]
    assert load(path, "author").rows == [("ann", "first"), ("bo", "second")]


def test_a_key_is_the_id_and_a_thread_without_text_is_no_record(tmp_path):
    keyed = {"forum": "a", "posts": {"7": {"text": "x"}, "8": {"id": "own", "text": "y"}}}
    listed = {"forum": "b", "posts": [{"id": 9, "text": "z"}]}
    outcome = load(write(tmp_path / "a.jsonl", lines([listed, keyed])), "forum,id")
    assert (outcome.rows, outcome.dropped) == ([("b/9", "z"), ("a/7", "x"), ("a/own", "y")], {})


def test_a_thread_as_reddit_s_api_gives_it(tmp_path):
    reply = {"subreddit": "s", "author": "cy", "body": "[deleted]", "replies": ""}
    comment = {"subreddit": "s", "author": "bo", "body": "yes", "replies": listing([reply])}
    post = {"subreddit": "s", "author": "ann", "title": "Well?", "selftext": ""}
    path = write(tmp_path / "a.json", json.dumps([listing([post]), listing([comment])]))
    outcome = load(path, "subreddit")
    assert (outcome.rows, outcome.dropped) == ([("s", "Well?"), ("s", "yes")], {"deleted": 1})


def test_replies_that_start_far_into_a_file_and_the_bad_lines_beside_them(tmp_path):
    records, rows = numbered(30_000)
    thread = {"text": "post"}
    for _ in range(200):
        thread = {"text": "post", "children": [thread]}
    late = lines([thread | {"kind": "z"}]) + b'{"kind": "z", "text": "x", "replies": [{"a"}]}\n'
    outcome = load(write(tmp_path / "a.jsonl", lines(records) + late + lines(records)), "kind")
    assert outcome.rows == [*rows, *[("z", "post")] * 201, *rows]
    assert outcome.dropped == {"bad line": 1} and "line 30,002" in outcome.warnings


def test_other_objects_are_no_replies(tmp_path):
    record = {
        "kind": "a",
        "text": "one",
        "hashtags": [{"text": "tag"}],
        "thread": {"text": "about", "owner": {"name": "ann b"}},
        "replies": [{"id": 2}],
        "edits": [{"author": "ann", "text": "won"}],
    }
    outcome = load(write(tmp_path / "a.jsonl", lines([record])), "kind")
    assert (outcome.rows, outcome.dropped) == ([("a", "one")], {})
    assert "'edits' were not read" in outcome.warnings and "hashtags" not in outcome.warnings
