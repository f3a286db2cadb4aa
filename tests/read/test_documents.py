"""Word and PDF files, written by their own libraries, and the limits on archives."""

import io
import random
import sys
import tarfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import matplotlib
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from langvar.errors import LangvarError
from tests.read.reader import load, write
from tests.read.test_exports import captions
from tests.read.test_markup import PAGE, VERTICAL, tei
from tests.read.test_reading import edited
from tests.read.test_workbooks import DATASET, TABLE, arrow_bytes, xlsx, zipped


def word_file():
    document, file = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Running head"
    paragraph = document.add_paragraph("Un")
    paragraph.add_run("real café").bold = True
    changes = [
        '<w:ins {}><w:r><w:t xml:space="preserve"> boats</w:t></w:r></w:ins>',
        "<w:del {}><w:r><w:delText>ships</w:delText></w:r></w:del>",
        '<w:r {}><w:footnoteReference w:id="1"/></w:r>',
    ]
    for change in changes:
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "sank", "here"
    document.save(file)
    return file.getvalue()


def pdf_file(pages):
    """None in place of a line is a picture."""
    file = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(file) as pdf:
        for lines in pages:
            figure = Figure()
            for number, line in enumerate(lines):
                if line is None:
                    figure.figimage([[0, 1], [1, 0]])
                else:
                    figure.text(0.1, 0.9 - number / 25, line)
            pdf.savefig(figure)
    return file.getvalue()


@pytest.mark.parametrize("name", ["1990.docx", "1990.zip"])
def test_word_gives_its_paragraphs_and_tables_as_they_stand(tmp_path, name):
    content = word_file() if "docx" in name else zipped({"1990.docx": word_file()})
    outcome = load(write(tmp_path / name, content), "year")
    assert outcome.words == [("1990", "Unreal café boats sank here")]
    assert outcome.residue == {"notes": 1}


def test_word_s_external_entities_are_never_read(tmp_path):
    secret = write(tmp_path / "secret", "hunter2").as_uri()
    archive = zipfile.ZipFile(io.BytesIO(word_file()))
    parts = {name: archive.read(name) for name in archive.namelist()}
    rules = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret}">]><w:document'.encode()
    main = parts["word/document.xml"].replace(b"<w:document", rules).replace(b"here", b"here&e;")
    path = write(tmp_path / "a.docx", zipped(parts | {"word/document.xml": main}))
    assert load(path, "file").words == [("a", "Unreal café boats sank here")]


def test_a_pdf_gives_its_text_without_running_heads(tmp_path):
    bodies = [["The café had a govern-", "ment of its own"], ["It sank"], ["Nobody came"]]
    pages = [["Annual Report 1990", *body, f"- {n} -"] for n, body in enumerate(bodies, 1)]
    path = write(tmp_path / "a.pdf", pdf_file(pages))
    with ThreadPoolExecutor(4) as threads:
        for outcome in threads.map(lambda _: load(path, "file"), range(8)):
            assert outcome.words == [
                ("a", "The café had a government of its own It sank Nobody came")
            ]
            assert outcome.residue == {"broken words": 1, "layout": 1}


def test_scanned_pdfs_are_named_and_counted(tmp_path):
    write(tmp_path / "scan.pdf", pdf_file([[None]]))
    write(tmp_path / "stamped.pdf", pdf_file([["Digitized by us", None]] * 2))
    write(tmp_path / "partly.pdf", pdf_file([["Some words"], [None]]))
    outcome = load(tmp_path, "file")
    assert (outcome.rows, outcome.dropped) == ([("partly", "Some words")], {"scanned": 2})
    scanned, partly = sorted(outcome.warnings.split("\n"))
    assert "scan.pdf" in scanned and "stamped.pdf" in scanned and "partly.pdf" in partly


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_a_damaged_document_is_named(tmp_path, name):
    content = word_file() if "docx" in name else pdf_file([["Some words"]])
    with pytest.raises(LangvarError, match=f"{name} is truncated or corrupt"):
        load(write(tmp_path / name, content[:300]), "file")


def test_a_missing_library_is_named_with_its_extra(tmp_path, monkeypatch):
    path = write(tmp_path / "a.docx", word_file())
    write(tmp_path / "b.txt", "words")
    monkeypatch.setitem(sys.modules, "docx", None)
    with pytest.raises(LangvarError, match=r'a\.docx.*pip install "\.\[formats\]"'):
        load(path, "file")
    outcome = load(tmp_path, "file")
    assert outcome.rows == [("b", "words")] and ".[formats]" in outcome.warnings


def test_the_parts_of_other_documents_are_not_read_as_xml(tmp_path):
    parts = {"[Content_Types].xml": "<a/>", "ppt/slide1.xml": "<text>On a slide</text>"}
    with pytest.raises(LangvarError, match=r"a\.pptx: not a format"):
        load(write(tmp_path / "a.pptx", zipped(parts)), "file")


@pytest.mark.parametrize("name", ["a.zip", "a.docx", "a.tar"])
def test_an_archive_past_the_limits_is_refused_without_unpacking_it(tmp_path, name):
    if name == "a.tar":
        entry = tarfile.TarInfo("a.txt")
        entry.size = 4 << 30
        write(tmp_path / name, entry.tobuf() + b"word " * 5000)
    else:
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.txt" if name == "a.zip" else "word/document.xml", "word " * 5000)
            archive.filelist[0].file_size = 1 << 30
    started = time.process_time()
    with pytest.raises(LangvarError, match=f"{name} unpacks to .* limit"):
        load(tmp_path / name, "file")
    assert time.process_time() - started < 2


INTACT = {
    "a.xml": tei("<p>One <note>two</note></p><u who='a'>three</u>").encode(),
    "b.xml": b"<all><a><k>x</k><text>The boats sank <b>here</b></text></a><a k='y'/></all>",
    "a.vrt": VERTICAL.encode(),
    "a.html": PAGE.encode(),
    "chat.txt": b"13/03/2021, 09:10 - Ana: one\ntwo\n[14/03/21, 09:10:11] Bo: three\n",
    "a.srt": captions("srt", ["one", "two"]).encode(),
    "a.vtt": captions("vtt", ["<v A>one", "two"]).encode(),
    "tagged": b"The/DT boats/NNS sank/VBD here/RB today/NN ./.\n",
    "a.arrow": arrow_bytes(DATASET),
    "a.xlsx": xlsx({"a": TABLE}),
    "a.pdf": pdf_file([["Some words"]]),
}


@pytest.mark.parametrize("name", INTACT)
def test_any_damage_is_read_or_refused_by_name(tmp_path, name):
    numbers, content, outcomes = random.Random(0), INTACT[name], set()
    assert load(write(tmp_path / name, content), "file").rows
    for _ in range(60):
        new = numbers.choice([b"", b"<", b"</a>", b"\n", b"\t", b"&", b"9", numbers.randbytes(2)])
        edit = numbers.randrange(len(content)), numbers.choice([0, 2, 9, len(content)]), new
        try:
            outcome = load(write(tmp_path / name, edited(content, [edit])), "file")
            outcomes.add(tuple(outcome.rows))
        except LangvarError as error:
            assert name in str(error)
            outcomes.add(None)
    assert len(outcomes) > 1
