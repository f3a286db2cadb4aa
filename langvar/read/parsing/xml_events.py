"""Parsing XML as a stream, without fetching anything that it refers to."""

import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import Protocol
from xml.parsers import expat

from langvar.errors import LangvarError
from langvar.read.files.member import MAX_RECORD, Member
from langvar.read.state import ReadState

#: The element that is put around a file, since corpora often have many roots in one.
WRAPPER = "_"
_DECLARATION = re.compile(rb"<\?xml\s[^<>]*>")


class XmlHandler(Protocol):
    """Is given names without their prefixes."""

    def start(self, name: str, attributes: dict[str, str], line: int) -> None: ...

    def text(self, piece: str) -> None: ...

    def end(self, name: str) -> None: ...


def parse(
    blocks: Iterable[bytes], handler: XmlHandler, member: Member, state: ReadState, whole: bool
) -> Iterator[None]:
    """Pauses after each block. The blocks are the `whole` file, or only its start."""
    parser, size = _parser(handler, member, state), 0
    is_wrapped = b"<!DOCTYPE" not in member.head.partition(b"<![CDATA[")[0]
    try:
        parser.Parse(f"<{WRAPPER}>".encode() * is_wrapped)
        for block in blocks:
            size += len(block := _DECLARATION.sub(b"", block))
            parser.Parse(block)
            if size - parser.CurrentByteIndex > MAX_RECORD:  # One tag or comment is that long.
                raise member.too_large(parser.CurrentLineNumber)
            yield
        if whole and not member.cut:
            parser.Parse(f"</{WRAPPER}>".encode() * is_wrapped, True)
    except expat.ExpatError as error:
        if "amplification" in str(error):
            raise LangvarError(
                f"{member.place(error.lineno)}: its entities expand past the limit of 100 times "
                "the file's size. If you trust it, expand them first, as xmllint --noent does."
            ) from None
        hint = "to read loose markup as text, give the file itself and --format text"
        state.damaged(member, EOFError(f"as XML, {error}; {hint}"))


def _parser(handler: XmlHandler, member: Member, state: ReadState) -> expat.XMLParserType:
    def start(name: str, attributes: dict[str, str]) -> None:
        own = {_local(key): one for key, one in attributes.items() if not key.startswith("xmlns")}
        handler.start(_local(name), own, parser.CurrentLineNumber)

    def leave_out(*_: str | None) -> int:
        state.note(member, "Entities that are defined outside the file were left out of: {}.")
        handler.text(" ")
        return 1

    def undefined(name: str, is_parameter: bool) -> None:
        """Files use HTML's names, such as &mdash;, and leave them to a DTD that is not fetched."""
        if is_parameter:
            return
        if f"{name};" in html5:
            handler.text(html5[f"{name};"])
        else:
            leave_out()

    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.UseForeignDTD(True)  # Makes an undefined entity no error. No DTD is ever read.
    parser.StartElementHandler, parser.CharacterDataHandler = start, handler.text
    parser.EndElementHandler = lambda name: handler.end(_local(name))
    parser.ExternalEntityRefHandler, parser.SkippedEntityHandler = leave_out, undefined
    return parser


def _local(name: str) -> str:
    return name.rpartition(":")[2]
