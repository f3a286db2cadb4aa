"""Text that comes with identifiers or annotation: lines with an ID, and CoNLL-U."""

from collections import Counter

import pytest

from langvar.errors import LangvarError
from langvar.read import opening
from langvar.read.files import member
from tests.read.reader import load, write


def word(number, form, lemma):
    return "\t".join([number, form, lemma, "X", "_", "_", "0", "root", "_", "_"])


TREEBANK = "\n".join(
    [
        *["# newdoc id = d1", "# meta::genre = news", "# text = Vino del mar."],
        *[word("1", "Vino", "venir"), word("2-3", "del", "_"), word("2", "de", "de")],
        *[word("3", "el", "el"), word("3.1", "gap", "gap"), word("4", "mar", "_"), ""],
        *["# a remark", word("1", '"', '"'), word("2", "#", "#"), "", ""],
        *["# newdoc id = d2", word("1", "Olas", "ola")],
    ]
)


@pytest.mark.parametrize(("name", "end"), [("1999.conllu", "\n"), ("1999.txt", "\r\n")])
def test_forms_lemmas_and_comments(tmp_path, name, end):
    path = write(tmp_path / name, TREEBANK.replace("\n", end))
    assert load(path, "newdoc_id").rows == [("d1", "Vino de el mar"), ("d1", '" #'), ("d2", "Olas")]
    outcome = load(path, "meta::genre,year", text="lemma")
    assert outcome.rows == [("news/1999", "venir de el mar"), ("news/1999", '" #')]
    assert outcome.dropped == {"no slice": 1}


def test_sentences_go_on_from_block_to_block(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK", 1000)
    path = write(tmp_path / "a.conllu", f"{TREEBANK}\n\n" * 600)
    assert [text for _, text in load(path, "file").rows] == ["Vino de el mar", '" #', "Olas"] * 600


def sentences(*comments):
    """A sentence for each text of comments, whose one word is its number."""
    return "".join(f"{own}\n{word('1', f'w{n}', '_')}\n\n" for n, own in enumerate(comments))


def test_a_comment_is_its_sentence_s_own_unless_it_starts_a_document_or_paragraph(tmp_path):
    first = "# newdoc id = d\n# newdoc genre = talk\n# newpar id = p\n# speaker = host"
    content = sentences(first, "", "# newpar\n# speaker = guest", "# newpar id = q", "# newdoc")
    path = write(tmp_path / "a.conllu", content)
    outcome = load(path, "speaker")
    assert (outcome.rows, outcome.dropped) == ([("host", "w0"), ("guest", "w2")], {"no slice": 3})
    assert load(path, "newpar_id").rows == [("p", "w0"), ("p", "w1"), ("q", "w3")]
    assert load(path, "newdoc_genre").rows == [("talk", f"w{n}") for n in range(4)]


def test_comments_that_start_far_into_the_file(tmp_path):
    content = sentences(*[""] * 9000, "# newdoc\n# speaker = late\n# date = 2001")
    path = write(tmp_path / "1999.conllu", content)
    assert content.index("#") > member.HEAD
    outcome = load(path, "speaker")
    assert (outcome.rows, outcome.unit) == ([("late", "w9000")], "newdoc")
    assert load(path, "year").rows == [("2001", "w9000")]


def test_the_unit_is_the_newdoc_whatever_its_id(tmp_path):
    write(
        tmp_path / "x/a/1999.conllu", sentences("# newdoc id = 1", "", "# newdoc", "", "# newdoc")
    )
    write(tmp_path / "y/a/1999.conllu", sentences("# newdoc id = 1", ""))
    outcome = load(tmp_path, "year")
    assert outcome.unit == "newdoc" and sorted(Counter(outcome.units).values()) == [1, 2, 2, 2]
    assert load(tmp_path, "newdoc_id").unit is load(tmp_path, "year", unit="document").unit is None
    outcome = load(write(tmp_path / "none.conllu", sentences("", "")), "file")
    assert (outcome.rows, outcome.unit) == ([("none", "w0"), ("none", "w1")], None)


def test_a_broken_word_is_located(tmp_path):
    path = write(tmp_path / "a.conllu", TREEBANK.replace("3\tel\tel", "3 el el"))
    with pytest.raises(LangvarError, match=r"a\.conllu, line 7: .*tabs"):
        load(path, "file")
    assert load(path, "file", max_bad=1).dropped == {"bad line": 1}


def test_lines_with_an_id_are_documents_that_tables_can_be_joined_to(tmp_path):
    for year, party in (2017, "red"), (2020, "blue"):
        write(tmp_path / f"{year}/day.txt", f'{year}.u1\t"One\r\n\r\n{year}.u2\ttwo\r\n')
        write(
            tmp_path / f"{year}/day-meta.tsv", f"ID\tParty\n{year}.u1\t{party}\n{year}.u2\tnone\n"
        )
    outcome = load(tmp_path, "year")
    assert sorted(outcome.rows) == [(y, t) for y in ("2017", "2020") for t in ('"One', "two")]
    assert "day-meta.tsv" in outcome.warnings
    outcome = load(tmp_path, "party,year", join=f"{tmp_path}/*/*-meta.tsv", exclude=("none/*",))
    assert sorted(outcome.rows) == [("blue/2020", '"One'), ("red/2017", '"One')]
    assert not outcome.warnings


@pytest.mark.parametrize("content", ["1.\tOne\n2.\tTwo\n", "1\tOne\nand more\n", "1990\tA year"])
def test_numbered_paragraphs_are_prose(tmp_path, content):
    assert load(write(tmp_path / "a.txt", content), "file").rows == [("a", content)]
