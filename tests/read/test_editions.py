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


@pytest.mark.parametrize("content", [PLAIN, TAGGED, NUMBERED])
@pytest.mark.parametrize("clean", [True, False])
def test_each_edition_gives_the_words(tmp_path, content, clean):
    assert load(write(tmp_path / NAME, content), "genre", clean=clean).rows == [("fic", TEXT)]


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
