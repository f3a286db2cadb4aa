"""Text with annotation or markup: vertical files, word/tag, TEI, other XML, and HTML."""

import gzip
import time
import tracemalloc
from itertools import cycle

import pytest

from langvar.errors import LangvarError
from langvar.read import opening
from langvar.read.parsing import elements
from tests.read.reader import load, write

TOKENS = [
    *[("The", "DT", "the"), ("boats", "NNS", "boat"), ("sank", "VVD", "sink")],
    *[("in", "IN", "in"), ("the", "DT", "the"), ("bay", "NN", "bay"), (".", "SENT", ".")],
]
WORDS, LEMMAS = (" ".join(token[at] for token in TOKENS) for at in (0, 2))
COLUMNS = "".join("\t".join(token) + "\n" for token in TOKENS)
VERTICAL = f"""<corpus id="c">
<text id="a" year="1990" type="R &amp; D">
<s id="1" mood="sad">
{COLUMNS}</s>
<note>
Laughter\tNN\tlaughter
</note>
<s id="2" mood="glad">
<name type="PER">
Ann\tNP\tAnn
</name>
<g/>
's\tPOS\t's
<\tSYM\t<
</s>
</text>
<text id='b' year=2000 type="news">
{COLUMNS}</corpus>
"""


@pytest.mark.parametrize("name", ["a.vrt", "a.vert", "a.txt", "a.xml", "a.tagged"])
def test_a_vertical_file_has_documents_with_fields(tmp_path, name):
    path = write(tmp_path / name, VERTICAL.replace("\n", "\r\n"))
    outcome = load(path, "type,year")
    assert outcome.words == [("R & D/1990", f"{WORDS} Ann's <"), ("news/2000", WORDS)]
    assert (outcome.residue, outcome.warnings) == ({"notes": 1}, "")
    assert load(path, "id", text="lemma").words[1] == ("b", LEMMAS)
    assert load(path, "mood").words == [("sad", WORDS), ("glad", "Ann's <")]
    assert {name for name, _ in load(path, "corpus.id").rows} == {"c"}


@pytest.mark.parametrize(
    "line",
    [
        "{1}\t{2}\t{3}",
        "{1}\t{3}\t{2}",
        "{1} {2} B-NP O",
        '"{1}"\t"{2}"',
        "{0}\t{1}\t{3}\t{2}",
        "77\t{0}\t{1}\t{2}",
    ],
)
def test_columns_of_word_and_tag_give_the_words(tmp_path, line):
    sentence = "".join(line.format(n, *token) + "\n" for n, token in enumerate(TOKENS, 1))
    path = write(tmp_path / "a.txt", f"{sentence}\n" * 3)
    assert load(path, "file").words == [("a", " ".join([WORDS] * 3))]


def test_a_long_vertical_file_loses_no_word(tmp_path, monkeypatch):
    monkeypatch.setattr(elements, "_DOCUMENT", 500)
    monkeypatch.setattr(opening, "_BLOCK", 1000)
    outcome = load(write(tmp_path / "a.txt", COLUMNS * 2000), "file")
    assert len(outcome.rows) > 100
    assert " ".join(text for _, text in outcome.words) == " ".join([WORDS] * 2000)


@pytest.mark.parametrize("form", ["{0}/{1}", "{0}_{1}", "{0}|{1}", "{0}/{1}/{2}", "{0}/{3}-tl"])
def test_tags_on_words_are_taken_off(tmp_path, form):
    tokens = [*TOKENS, ("1/2", "CD", "half")]
    content = "\t" + " ".join(form.format(*token, token[1].lower()) for token in tokens) + "\n\n"
    path = write(tmp_path / "ca01", content * 2)
    assert load(path, "file").words == [("ca01", f"{WORDS} 1/2 {WORDS} 1/2")]
    assert load(path, "file", clean=False).rows == [("ca01", content * 2)]


def tei(body, source="<date>1850</date>"):
    return (
        '<?xml version="1.0"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="n1"><teiHeader>'
        "<fileDesc><titleStmt><title>A Tale</title><author>Ann <hi>Lee</hi></author></titleStmt>"
        '<publicationStmt><p>Freely given</p><date when="2020"/></publicationStmt>'
        f"<sourceDesc><bibl>{source}</bibl></sourceDesc></fileDesc></teiHeader>"
        f"<text><body>{body}</body></text></TEI>"
    )


def test_tei_gives_its_text_without_notes_and_its_header_as_fields(tmp_path):
    body = (
        "<head>One</head><p>Un<hi>real</hi> boats<note>a <p>gloss</p></note> <del>flew</del>"
        '<choice><sic>snak</sic><corr>sank</corr></choice> in the har\n<lb break="no"/>\nbour'
        "&mdash;<fw>Page 2</fw></p><l>so</l><l><w lemma='it'>it</w><w lemma='go'>went</w></l>"
    )
    path = write(tmp_path / "a.xml", tei(body, '<date when="1901"/><date>c. 1850</date>'))
    outcome = load(path, "author,year")
    assert outcome.words == [("Ann Lee/1850", "One Unreal boats sank in the harbour— so it went")]
    assert (outcome.titles, outcome.residue, outcome.warnings) == (["A Tale"], {"notes": 1}, "")
    assert load(path, "id", text="lemma").words[0][1].endswith("so it go")
    assert "gloss" in load(path, "id", clean=False).rows[0][1]


def test_the_date_of_the_file_itself_comes_last(tmp_path):
    assert load(write(tmp_path / "1799.xml", tei("a", "")), "year").rows == [("1799", "a")]
    outcome = load(write(tmp_path / "a.xml", tei("a", "")), "year")
    assert outcome.rows == [("2020", "a")] and "that of publishing the file" in outcome.warnings


def test_speeches_in_tei_are_documents_and_its_lists_are_not(tmp_path):
    body = (
        '<u who="#ann" xml:id="u1"><seg>Aye.</seg><vocal><desc>Cough</desc></vocal></u>'
        '<note>They vote</note><sp who="#bo"><speaker>BO</speaker><l>Nay.</l></sp>'
    )
    write(tmp_path / "day.xml", tei(body))
    people = '<listPerson xmlns="http://www.tei-c.org/ns/1.0"><person>Ann Lee</person></listPerson>'
    write(tmp_path / "people.xml", people)
    outcome = load(tmp_path, "who,year")
    assert outcome.rows == [("ann/1850", "Aye."), ("bo/1850", "Nay.")]
    assert "people.xml" in outcome.warnings


ONE, TWO = "The boats sank in the bay last night", "Nobody on the shore had seen them go"
RECORDS = {
    "elements": "<all><a><year>{0}</year><text>{1}</text><kind>{2}</kind></a></all>",
    "attributes": '<all><speech year="{0}" kind="{2}">{1}</speech></all>',
    "text in an attribute": '<all><row year="{0}" kind="{2}" Body="{1}"/></all>',
    "paragraphs": "<all><a><meta><year>{0}</year></meta><kind>{2}</kind><p>{1}</p></a></all>",
    "siblings": "<all><year>{0}</year><kind>{2}</kind><post><![CDATA[{1}]]></post></all>",
    "wrapped": '<all><day year="{0}"><body><said kind="{2}">{1}</said></body></day></all>',
    "many roots": '<?xml version="1.0"?><doc year="{0}" kind="{2}">{1}</doc>',
}


@pytest.mark.parametrize("form", RECORDS)
def test_records_in_other_xml(tmp_path, form):
    content = RECORDS[form].format(1990, ONE, "x") + RECORDS[form].format(2000, TWO, "y")
    path = write(tmp_path / "a.xml.gz", gzip.compress(content.replace("</all><all>", "").encode()))
    assert load(path, "kind,year").rows == [("x/1990", ONE), ("y/2000", TWO)]


def test_a_record_does_not_take_its_neighbour_s_fields(tmp_path):
    content = "<all><a><k>x</k></a><a><text>one</text></a><a><text>two</text><k>y</k></a></all>"
    outcome = load(write(tmp_path / "a.xml", content), "k")
    assert (outcome.rows, outcome.dropped) == ([("y", "two")], {"no slice": 1})


def test_xml_says_which_element_it_took(tmp_path):
    content = f"<all><q>{ONE} {ONE}</q><reply>{TWO} {TWO} {TWO}</reply></all>"
    path = write(tmp_path / "a.xml", content)
    assert "from <reply>, and not from <q>" in load(path, "file").warnings
    assert load(path, "file", text="q").rows == [("a", f"{ONE} {ONE}")]
    with pytest.raises(LangvarError, match=r"b\.xml has no element of prose.*width.*--text"):
        load(write(tmp_path / "b.xml", "<size><width>30</width></size>"), "file")


def test_a_declared_encoding_is_used_unless_the_file_is_utf8(tmp_path):
    content = '<?xml version="1.0" encoding="ISO-8859-2"?><text>Łódź</text>'
    for encoding in "iso8859-2", "utf-8", "utf-16":
        path = write(tmp_path / "a.xml", content.encode(encoding))
        assert load(path, "file").rows == [("a", "Łódź")]


def test_broken_xml_is_located(tmp_path):
    path = write(tmp_path / "a.xml", f"<all><text>{ONE}</text>\n<text>R & D</text></all>")
    with pytest.raises(LangvarError, match=r"a\.xml is truncated or corrupt.*line 2"):
        load(path, "file")
    assert load(path, "file", truncated="keep").rows[0] == ("a", ONE)
    assert load(path, "file", format="text", clean=False).rows == [("a", path.read_text())]


def test_external_entities_are_never_read(tmp_path):
    secret = write(tmp_path / "secret", "hunter2").as_uri()
    rules = write(tmp_path / "rules", '<!ENTITY other "hunter3">').as_uri()
    content = (
        f'<!DOCTYPE text SYSTEM "{rules}" [<!ENTITY own "kept"><!ENTITY file SYSTEM "{secret}">'
        f'<!ENTITY % rules SYSTEM "{rules}">%rules;]><text>a &own; &file; &other; b'
        f'<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{secret}"/></text>'
    )
    outcome = load(write(tmp_path / "a.xml", content), "file")
    assert outcome.words == [("a", "a kept b")] and "defined outside" in outcome.warnings


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
LONG = f'<!DOCTYPE a [<!ENTITY e "{ONE * 1000}">]>'
HOSTILE = {
    "entities expand": f'<!DOCTYPE text [<!ENTITY e0 "{ONE}">{LAUGHS}]><text>&e9;</text>',
    "entities expand past": f"{LONG}<text>{'&e;' * 30_000}</text>",
    "nested deeper": f"<text>{ONE}" + "<a>" * 100_000,
}


@pytest.mark.parametrize("message", HOSTILE)
def test_xml_past_the_limits_is_refused_quickly(tmp_path, message):
    path, started = write(tmp_path / "a.xml", HOSTILE[message]), time.process_time()
    with pytest.raises(LangvarError, match=rf"a\.xml, line 1: .*{message}"):
        load(path, "file")
    assert time.process_time() - started < 5


def test_xml_is_streamed(tmp_path):
    kinds = cycle("xy")
    records = "".join(
        f"<a><k>{next(kinds)}</k><text>{ONE}</text>{' ' * 9000}</a>" for _ in range(5000)
    )
    path = write(tmp_path / "a.xml", f"<all>{records}</all>")
    load(write(tmp_path / "b.xml", f"<text>{ONE}</text>"), "file")
    tracemalloc.start()
    try:
        assert len(load(path, "k").rows) == 5000
        assert tracemalloc.get_traced_memory()[1] < 0.7 * path.stat().st_size
    finally:
        tracemalloc.stop()


PAGE = """<!DOCTYPE html><html><head><meta charset="windows-1250"><title>A &amp; B</title>
<meta property="article:published_time" content="2019-05-01T10:00:00Z"><style>p {}</style>
<body><header>The Site</header><nav><ul><li>Home<li>News</ul></nav><![if !IE]><!-- no -->
<article><header><h1>Łódź</h1></header><p>Un<b>real</b> boats<br>sank<script>a < b</script>
<table><tr><td>in<td>the</table><p>bay&hellip;</article><div role="navigation">Next</div>
<footer>All ours</footer>"""


@pytest.mark.parametrize("name", ["a.html", "a.txt"])
def test_a_web_page_gives_what_it_shows_without_its_menus(tmp_path, name):
    outcome = load(write(tmp_path / name, PAGE.encode("cp1250")), "month")
    assert outcome.words == [("2019-05", "Łódź Unreal boats sank in the bay…")]
    assert (outcome.titles, outcome.residue) == (["A & B"], {"layout": 1})


@pytest.mark.parametrize("start", ["<a ", "<!--"])
def test_a_page_of_unclosed_tags_is_read_quickly(tmp_path, start):
    path = write(tmp_path / "a.html", "<p>words</p>" + start * 100_000)
    load(write(tmp_path / "b.html", "<p>words</p>"), "file")
    started = time.process_time()
    assert load(path, "file").rows == [("a", "words")]
    assert time.process_time() - started < 3


def test_editions_of_one_text_are_read_once(tmp_path):
    write(tmp_path / "GB.txt/1990/day.txt", "u1\tplain\nu2\twords\n")
    write(tmp_path / "GB.TEI/1990/day.xml", tei('<u who="ann">marked</u>'))
    write(tmp_path / "GB.TEI.ana/1990/day.ana.xml", tei('<u who="ann">marked</u>'))
    outcome = load(tmp_path, "year")
    assert outcome.rows == [("1990", "plain"), ("1990", "words")] and "day.xml" in outcome.warnings
    assert load(tmp_path, "who").rows == [("ann", "marked")]
