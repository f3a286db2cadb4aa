"""PDF files with a text layer. A file is a document."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from langvar.errors import LangvarError
from langvar.read import extras, prose, unusable
from langvar.read.added import DROPPED
from langvar.read.batch import Batch
from langvar.read.cleaning import residue
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.format import Format, uncut
from langvar.read.records import Records
from langvar.read.state import ReadState

#: PDFium may be used by only one thread at a time, whatever the file.
_PDFIUM = threading.Lock()
#: What PDFium leaves of a hyphen at a line's end.
_BREAK = re.compile("[\x02\ufffe]\\s*")
#: A running header or footer is among so many lines at a page's top or bottom.
_MARGIN = 2
_PAGE_NUMBER = re.compile(r"\W*0\W*")
_REMEDY = "An OCR program, such as OCRmyPDF, adds the text."


def read(member: Member, state: ReadState) -> Iterator[Batch]:
    records = Records(member, prose.choose(member, state), state)
    pdfium = extras.library("pypdfium2", member.path)
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(member.file)) as document:
            pages, pictured = _pages(pdfium, document, member)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise unusable.locked(member.path) from None
        state.damaged(member, error)
        return
    bodies = _without_margins(pages)
    # A scan may have a library's stamp as its only text.
    if not any(pages) or (any(pictured) and not any(bodies)):
        state.note(member, f"Scanned, or without text, and so left out: {{}}. {_REMEDY}")
        yield records.batch({"text": [""], DROPPED: ["scanned"]})
        return
    if any(has_picture and not body for has_picture, body in zip(pictured, bodies, strict=True)):
        state.note(member, f"Some pages are only pictures, and were left out of: {{}}. {_REMEDY}")
    bodies = bodies if any(bodies) else pages
    text = "\n".join(line for page in (bodies if state.source.clean else pages) for line in page)
    met = residue.LAYOUT * (bodies != pages)
    yield from prose.batches(records, member, state, "pdf", [text], met)


def _pages(pdfium: Any, document: Any, member: Member) -> tuple[list[list[str]], list[bool]]:
    """The lines of each page, and whether it has a picture."""
    pages, pictured, size = [], [], 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            text = _BREAK.sub("-\n", layer.get_text_range())
            pictured.append(bool(list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))))
        pages.append([line.strip() for line in text.splitlines() if line.strip()])
        if (size := size + len(text)) > MAX_RECORD:
            raise LangvarError(
                f"{member.path} has more text than the limit of {MAX_RECORD >> 20} MiB. Split it."
            )
    return pages, pictured


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Without page numbers, and the lines at the top or bottom that many pages have alike."""

    def margins(page: list[str]) -> dict[int, str]:
        places = {*range(len(page))[:_MARGIN], *range(len(page))[-_MARGIN:]}
        return {at: re.sub(r"\d+", "0", page[at]) for at in places}

    def is_running(shape: str, is_outermost: bool) -> bool:
        return seen[shape] >= fewest or (is_outermost and bool(_PAGE_NUMBER.fullmatch(shape)))

    seen = Counter(shape for page in pages for shape in set(margins(page).values()))
    # Left and right pages often differ, and so do chapters.
    fewest = 2 if len(pages) < 3 else min(max(len(pages) // 3, 3), 5)
    bodies = []
    for page in pages:
        ends = 0, len(page) - 1
        running = {at for at, shape in margins(page).items() if is_running(shape, at in ends)}
        bodies.append([line for at, line in enumerate(page) if at not in running])
    return bodies


FORMAT = Format("pdf", lambda member: member.binary == "pdf", read, split=uncut)
