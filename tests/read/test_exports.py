"""What services export: lists as labels, the archive of X, chats and captions."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from langvar.errors import LangvarError
from tests.read.reader import lines, load, write


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_a_list_of_one_value_is_that_value(tmp_path, form):
    labels = [["en"], ["nl", "nl"], ["en", "nl"], [], None]
    posts = [{"langs": own, "date": ["2024"], "text": f"t{n}"} for n, own in enumerate(labels)]
    path = write(tmp_path / f"a.{form}", lines(posts))
    if form == "parquet":
        pq.write_table(pa.Table.from_pylist(posts), path)
    outcome = load(path, "langs,year")
    assert outcome.rows == [("en/2024", "t0"), ("nl/2024", "t1")]
    assert outcome.dropped == {"several values": 1, "no slice": 2}
    assert "'langs' lists several values" in outcome.warnings


def test_fields_inside_one_envelope_go_by_either_name(tmp_path):
    post = {"record": {"text": "hi", "langs": ["en"], "createdAt": "2024-05-01T10:00:00Z"}}
    path = write(tmp_path / "a.jsonl", lines([post]))
    assert load(path, "langs,month").rows == [("en/2024-05", "hi")]
    assert load(path, "record.langs,year", text="record.text").rows == [("en/2024", "hi")]


def test_the_whole_archive_of_x_gives_its_owner_s_tweets(tmp_path):
    def part(name, records):
        return f"window.YTD.{name} = {json.dumps(records, indent=1)}"

    def tweet(text):
        return {"tweet": {"full_text": text, "created_at": "Mon Mar 10 10:00:00 +0000 2014"}}

    files = {
        "data/tweets.js": part("tweets.part0", [tweet("mine"), tweet("RT @bo: not mine")]),
        "data/tweets-part1.js": part("tweets.part1", [tweet("ART @ noon")]),
        "data/deleted-tweets.js": part("deleted_tweets.part0", [tweet("withdrawn")]),
        "data/like.js": part("like.part0", [{"like": {"fullText": "liked"}}]),
        "data/block.js": part("block.part0", []),
        "assets/js/main.js": "(function(){return 1})();",
        "assets/js/main.js.LICENSE.txt": "Permission is hereby granted",
        "Your archive.html": "<html><body>This page needs scripts</body></html>",
    }
    for name, content in files.items():
        write(tmp_path / name, content)
    outcome = load(tmp_path, "year", clean=False)
    assert sorted(outcome.rows) == [("2014", "ART @ noon"), ("2014", "mine")]
    assert outcome.dropped == {"retweet": 1} and "not its tweets" in outcome.warnings
    assert len(load(tmp_path, "year", retweets=True).rows) == 3
    assert load(tmp_path / "data/like.js", "file", text="like.fullText").rows[0][1] == "liked"
    with pytest.raises(LangvarError, match=r"like\.js is the part 'like'.*--text"):
        load(tmp_path / "data/like.js", "file")
