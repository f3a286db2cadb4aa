"""COHA's plain and tagged editions."""

import zipfile

import pytest

from langvar.errors import LangvarError
from langvar.tokens import BREAK
from tests.read.reader import load, write

WORDS = ["Dogs", "did", "n't", "@", "@", "bark", "<p>", "loudly"]
TEXT = f"Dogs did n't{BREAK}bark{BREAK}loudly"
PLAIN = "@@12\n\n" + " ".join(WORDS)
TAGGED = "@@12\t\t\r\n" + "".join(f"{word}\tlemma\tnn1\r\n" for word in WORDS)
NUMBERED = "".join(f"12\t{n}\t{word}\tlemma\tnn1\n" for n, word in enumerate(["@@12", *WORDS]))
NAME, OTHER = "fic_1895_12.txt", "mag_1895_13.txt"


def archive(path, members):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in members.items():
            file.writestr(name, content)


@pytest.mark.parametrize("content", [PLAIN, "\n" + PLAIN.replace("\n", " "), TAGGED, NUMBERED])
@pytest.mark.parametrize("clean", [True, False])
def test_each_edition_gives_the_words(tmp_path, content, clean):
    assert load(write(tmp_path / NAME, content), "genre", clean=clean).rows == [("fic", TEXT)]


@pytest.mark.parametrize("content", [TAGGED, NUMBERED])
@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize("title, quote", [("", ""), ("Title\n", ""), ("", '"')])
def test_a_tagged_text_that_was_saved_again(tmp_path, content, separator, title, quote):
    rows = ([quote + cell + quote for cell in line.split("\t")] for line in content.splitlines())
    saved = write(tmp_path / NAME, title + "".join(separator.join(row) + "\n" for row in rows))
    assert load(saved, "genre").rows == [("fic", title.replace("\n", " ") + TEXT)]


def test_commas_do_not_make_plain_text_tagged(tmp_path):
    text = "Dogs , cats , and birds\nran , flew , and hid"
    assert load(write(tmp_path / NAME, f"@@12\n{text}\n"), "genre").rows[0][1].strip() == text


@pytest.mark.parametrize("layout", ["folders", "archives", "one archive", "archive and file"])
def test_two_editions_count_once(tmp_path, layout):
    if layout == "folders":
        write(tmp_path / "wlp" / NAME, TAGGED)
    elif layout == "one archive":
        archive(tmp_path / "all.zip", {f"text/{NAME}": PLAIN, f"wlp/{NAME}": TAGGED})
    else:
        archive(tmp_path / "wlp_1890s.zip", {NAME: TAGGED})
    if layout == "archives":
        archive(tmp_path / "text_1890s.zip", {NAME: PLAIN})
    elif layout != "one archive":
        write(tmp_path / "text" / NAME, PLAIN)
    write(tmp_path / "wlp" / OTHER, TAGGED)
    outcome = load(tmp_path, "genre")
    assert sorted(outcome.rows) == [("fic", TEXT), ("mag", TEXT)]
    assert "another edition" in outcome.warnings


def test_editions_that_partly_overlap_are_refused(tmp_path):
    archive(tmp_path / "text.zip", {NAME: PLAIN, OTHER: PLAIN})
    archive(tmp_path / "wlp.zip", {NAME: TAGGED, "nf_1895_14.txt": TAGGED})
    with pytest.raises(LangvarError, match=r"hold fic_1895_12.*only one edition"):
        load(tmp_path, "genre")
