"""Text that comes with identifiers or annotation: lines with an ID, and CoNLL-U."""

import pytest

from langvar.errors import LangvarError
from langvar.read import opening
from tests.read.reader import load, write


def word(number, form, lemma):
    return "\t".join([number, form, lemma, "X", "_", "_", "0", "root", "_", "_"])


TREEBANK = "\n".join(
    [
        *["# newdoc id = d1", "# genre = news", "# text = Vino del mar."],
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
    outcome = load(path, "genre,year", text="lemma")
    assert outcome.rows == [("news/1999", "venir de el mar"), ("news/1999", '" #')]
    assert outcome.dropped == {"no slice": 1}


def test_sentences_go_on_from_block_to_block(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK", 1000)
    path = write(tmp_path / "a.conllu", f"{TREEBANK}\n\n" * 600)
    assert [text for _, text in load(path, "file").rows] == ["Vino de el mar", '" #', "Olas"] * 600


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
