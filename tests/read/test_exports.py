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


STAMPS = {
    "Android": "13/03/2021, 09:10 - ",
    "American": "3/13/21, 9:10\u202fPM - ",
    "German": "13.03.21, 09:10 - ",
    "Spanish": "13/3/21 9:10 p. m. - ",
    "iOS": "\u200e[13/03/2021, 09:10:11] ",
    "Finnish": "[13.3.2021 klo 9.10.11] ",
    "Chinese": "2021/3/13 下午9:10 - ",
    "Arabic": "١٣/٣/٢٠٢١، ٩:١٠ م - ",
    "copied": "[09:10, 13/03/2021] ",
}


@pytest.mark.parametrize("locale", STAMPS)
def test_a_chat_gives_its_messages_with_author_and_date(tmp_path, locale):
    messages = [
        "Messages and calls are end-to-end encrypted.",
        'Ana changed the subject to "Plan: boats"',
        "Group: \u200eBo joined using this group's invite link",
        "Ana: Note: it sank\n\nat 10:30 - really",
        "Bo: <Media omitted>",
        "Bo: <Medien ausgeschlossen>",
        "Bo: \u200eimage omitted",
        "Bo: This message was deleted",
        "~\u202fCy Li: IMG-1.jpg (file attached)\nLook <This message was edited>",
    ]
    path = write(tmp_path / "_chat.txt", "".join(f"{STAMPS[locale]}{one}\r\n" for one in messages))
    outcome = load(path, "author,month")
    assert outcome.words == [
        ("Ana/2021-03", "Note: it sank at 10:30 - really"),
        ("Cy Li/2021-03", "Look"),
    ]
    outcome = load(path, "file")
    assert outcome.dropped == {"system notice": 3, "media": 3, "deleted": 1}
    assert (outcome.unit, outcome.warnings) == ("author", "")


def test_a_chat_whose_dates_show_no_order_asks_for_it(tmp_path):
    path = write(tmp_path / "a.txt", "01/02/21, 09:10 - Ana: hi\n")
    with pytest.raises(LangvarError, match="day-first or month-first"):
        load(path, "month")
    assert load(path, "month", time_format="day-first").rows == [("2021-02", "hi")]


def captions(kind, cues):
    blocks = {
        "vtt": "00:00:{0:02}.000 --> 00:00:{1:02}.000 align:start\n{2}",
        "srt": "{1}\n00:00:{0:02},000 --> 00:00:{1:02},000\n{2}",
        "sbv": "0:00:{0:02}.000,0:00:{1:02}.000\n{2}",
    }
    start = ["WEBVTT\nKind: captions", "NOTE made up"] * (kind == "vtt")
    return "\n\n".join(start + [blocks[kind].format(n, n + 1, cue) for n, cue in enumerate(cues)])


@pytest.mark.parametrize("name", ["a.vtt", "a.srt", "a.sbv", "srt.txt"])
def test_captions_give_what_was_said(tmp_path, name):
    cues = ["[door slams]", "<i>The boats</i>\nsank.", "No.", "No.", "{\\an8}♪ 1999 ♪", "Why?"]
    path = write(tmp_path / name, captions(name.strip("a.")[:3], cues).replace("\n", "\r\n"))
    outcome = load(path, "file")
    assert [text for _, text in outcome.words] == ["The boats sank. No. No. 1999 Why?"]
    assert (outcome.residue, outcome.warnings) == ({"notes": 1, "layout": 1}, "")


@pytest.mark.parametrize(
    "cues",
    [
        [" \nthe<00:00:00.500><c> boats</c>", "the boats\n ", "the boats\nsank in", "sank in\n "],
        ["the boats", "the boats\nsank", "sank\nin"],
        ["the", "the boats", "the boats sank", "in"],
    ],
)
def test_automatic_captions_give_each_line_once(tmp_path, cues):
    outcome = load(write(tmp_path / "a.vtt", captions("vtt", cues)), "file")
    assert (outcome.words, outcome.dropped) == ([("a", "the boats sank in")], {})


def test_voices_are_a_field_and_broken_cues_are_counted(tmp_path):
    content = captions("vtt", ["<v Ann>One", "<v Ann>two", "<v Bo>three", "<v Bo>lost"])
    outcome = load(write(tmp_path / "a.vtt", content.replace("00:00:03.000 -", "3 -")), "speaker")
    assert outcome.words == [("Ann", "One two"), ("Bo", "three")]
    assert outcome.dropped == {"bad cue": 1} and "a.vtt" in outcome.warnings
