from langvar.tokens import BREAK
from tests.read.reader import lines, load, write

NEW_YEAR = 1420070400


def post(**keys):
    return {"author": "ann", "subreddit": "cats", "created_utc": NEW_YEAR, **keys}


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


def test_submissions_in_a_table_with_its_own_spelling(tmp_path):
    content = (
        "Subreddit,Title,Selftext\ncats,Why,&gt; so\ncats,Kept,[removed]\n"
        'cats,[ Removed by Reddit ],"[ Removed by Reddit on account of the [policy](/help). ]"\n'
    )
    outcome = load(write(tmp_path / "posts.csv", content), "subreddit")
    assert outcome.rows == [("cats", f"Why{BREAK}{BREAK}"), ("cats", "Kept")]
    assert outcome.dropped == {"deleted": 1}


def test_the_whole_text_of_a_tweet_is_read(tmp_path):
    tweets = [
        {"text": "cut sho…", "extended_tweet": {"full_text": "cut short"}},
        {"full_text": "extended"},
        {"text": "brief"},
    ]
    path = write(tmp_path / "a.jsonl", lines(tweets))
    assert [text for _, text in load(path, "file").rows] == ["cut short", "extended", "brief"]
    assert [text for _, text in load(path, "file", text="text").rows] == ["cut sho…", "brief"]
