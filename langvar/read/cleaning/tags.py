"""Removing the tags of HTML and XML, with comments, scripts and styles."""

import re

#: These may stand inside a word, so they leave nothing. Those that end a line leave a line end.
_INLINE = re.compile("b|em|font|i|mark|span|strong|u|wbr")
_LINE = re.compile("blockquote|br|div|h[1-6]|hr|li|p|pre|tr")
_ELEMENT = re.compile(
    f"{_INLINE.pattern}|{_LINE.pattern}|a|abbr|address|article|aside|audio|big|body|button|caption"
    "|center|cite|code|col|dd|del|details|dl|dt|figcaption|figure|footer|form|head|header|html"
    "|iframe|img|input|ins|kbd|label|link|main|meta|nav|noscript|ol|option|q|s|script|section"
    "|select|small|source|strike|style|sub|summary|sup|table|tbody|td|tfoot|th|thead|time|title"
    "|tt|ul|video"
)
#: A search for the end stops at the next start, or else many starts would take quadratic time.
_HIDDEN = re.compile(
    r"<(?:!--(?:(?!<!--).)*?-->|(script|style)\b[^<>]*+>(?:(?!<\1).)*?</\1>)",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(
    r"<(?:(?P<declares>!(?=doctype)|\?(?=xml))|(?P<closes>/))?"
    r"(?P<name>[a-z][a-z0-9]*+(?:[-:_][a-z][a-z0-9]*+)*)"
    r"""(?:(?P<bare>[\s/]*+)|\s(?>(?:="[^<"]*"|='[^<']*'|[^<>])*))>""",
    re.IGNORECASE | re.ASCII,
)


def strip(text: str) -> str:
    """Prose such as "x<a and b>c" or "<sigh>" stays.

    A tag closes an element, has an attribute with a value, or is one of HTML's.
    """
    return _TAG.sub(_what_is_left, _HIDDEN.sub(" ", text))


def _what_is_left(tag: re.Match[str]) -> str:
    name = tag["name"].lower()
    if tag["bare"] is not None:
        is_tag = tag["closes"] or tag["bare"].endswith("/") or _ELEMENT.fullmatch(name)
    else:
        is_tag = re.search("=[\"']|[A-Za-z]=" if _ELEMENT.fullmatch(name) else "=[\"']", tag[0])
    if not (is_tag or tag["declares"]):
        return tag[0]
    return separator(name)


def separator(name: str) -> str:
    """What stands in the text for the tag of an element."""
    return "" if _INLINE.fullmatch(name) else "\n" if _LINE.fullmatch(name) else " "
