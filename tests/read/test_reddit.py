import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar import columns
from langvar.read.cleaning import markdown
from langvar.tokens import BREAK
from tests.read.reader import lines, load, seeded, write

NEW_YEAR = 1420070400


def post(**keys):
    return {"author": "ann", "subreddit": "cats", "created_utc": NEW_YEAR, **keys}


def clean(*texts):
    return markdown.clean(columns.strings(["skipped", *texts])[1:]).to_pylist()


def test_comments_of_every_era(tmp_path):
    records = [
        post(body="text", created_utc=str(NEW_YEAR - 1)),
        post(body="&gt; theirs\nmine", created_utc=NEW_YEAR, gildings={"a": [1]}),
        post(body="[deleted]"),
        post(body="[removed]", author=None),
        post(body="rules", author="automoderator"),
        post(body="when", created_utc=None),
    ]
    path = write(tmp_path / "RC_2015-01", lines(records))
    outcome = load(path, "month")
    assert outcome.input_groups[0].format == "reddit"
    assert outcome.rows == [("2014-12", "text"), ("2015-01", BREAK + "\nmine")]
    assert outcome.dropped == {"deleted": 2, "bot": 1, "no time": 1}
    assert load(path, "subreddit", bots=("Ann",)).rows == [("cats", "rules")]
    assert len(load(path, "subreddit", bots=()).rows) == 4
    assert len(load(path, "subreddit", format="jsonl").rows) == 6


def test_a_notice_of_removal_after_a_title_is_not_text(tmp_path):
    bodies = ["Why? [removed]", "How? [ Removed by Reddit ]", "I got [removed] twice"]
    path = write(tmp_path / "RC_2015-01", lines([post(body=body) for body in bodies]))
    assert [text for _, text in load(path, "year").rows] == ["Why? ", "How? ", bodies[2]]


def test_floats_and_damage_among_comments(tmp_path):
    content = (
        lines([post(body="a", created_utc=NEW_YEAR - 0.5)]) + b'{"bo\n' + lines([post(body="b")])
    )
    outcome = load(write(tmp_path / "cats", content), "year", max_bad=0.5)
    assert (outcome.rows, outcome.dropped) == ([("2014", "a"), ("2015", "b")], {"bad line": 1})


def test_submissions_and_comments_in_one_file(tmp_path):
    records = [
        post(title="Q&amp;A", selftext="Ask"),
        post(title="Link", selftext=""),
        post(title="Kept", selftext="[removed]"),
        post(title="[deleted by user]", selftext="[deleted]"),
        post(body="reply"),
    ]
    outcome = load(write(tmp_path / "cats.ndjson", lines(records)), "subreddit")
    assert [text for _, text in outcome.rows] == [f"Q&A{BREAK}Ask", "Link", "Kept", "reply"]
    assert (outcome.titles, outcome.dropped) == (["Q&A", "Link", "Kept", ""], {"deleted": 1})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a &amp;amp; b&amp;#x200B;c &copy; R&D &no; &#xD800;", "a & b c © R&D &no; &#xD800;"),
        ("  &gt;&gt; old\n> older\nnew &gt; old", f"  {BREAK}\n{BREAK}\nnew > old"),
        ("&gt;!spoiler!&lt;", ">!spoiler!<"),
        ("[wiki](https://x.org/A_(b)) and [sub](/r/cats).", "[wiki] and [sub]."),
        ("[sic](he means well)", "[sic](he means well)"),
        ("(see HTTP://x.org/a?b=1&amp;c) or www.x.org now", "(see  ) or   now"),
        ("[http://x.org](http://x.org) awww.", "[ ] awww."),
    ],
)
def test_markup(text, expected):
    assert clean("", text, "plain") == ["", expected, "plain"]


@seeded
@given(st.characters(min_codepoint=0xA1, categories=["L", "S"]), st.integers(0, 3))
def test_entities_agree_with_the_standard_library(character, times):
    names = [f"#{ord(character)}", f"#x{ord(character):X}", "eacute", "quot", "hellip"]
    escaped = "".join(f"&{'amp;' * times}{name};" for name in names)
    assert clean(escaped) == [html.unescape("".join(f"&{name};" for name in names))]


BITS = [*"&;#x>[]() \n!9é😀", "amp;", "gt;", "&#", "http://", "www.", "](", "a.b"]


@seeded
@given(st.lists(st.lists(st.sampled_from(BITS)).map("".join), max_size=5))
def test_any_markup_leaves_valid_text_and_its_neighbours_alone(texts):
    cleaned = clean(*texts)
    assert cleaned == [clean(text)[0] for text in texts]
    for before, after in zip(texts, cleaned, strict=True):
        assert len(after.encode()) <= len(before.encode())
        assert "http://" not in after
        assert after == before or re.search(r"[&>]|\]\(|http://|www\.", before)
