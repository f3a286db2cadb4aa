"""The terms: each slice's commonest title words, or the user's list."""

from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from langvar.code_version import code_version
from langvar.errors import LangvarError, listing
from langvar.hashing import digest
from langvar.read.wordlists import read_words
from langvar.stages.context import Context
from langvar.store.folder import Folder
from langvar.store.outputs import WORK
from langvar.store.parts import TITLES, PartReader, read_tokenized
from langvar.store.slices import StoredSlice, read_vocabularies
from langvar.tokens import languages
from langvar.tokens.titles import TitleCounts


class _Chosen(Struct):
    terms: list[str]
    #: Slices without titles, and given words that no slice has.
    untitled: list[str] = []
    missing: list[str] = []


@dataclass(frozen=True)
class _Choice:
    slices: list[StoredSlice]
    parts: str
    count: int
    given: list[str] | None
    stop_words: list[str]


def run(context: Context, slices: list[StoredSlice], parts: list[str]) -> list[str]:
    """`parts` are the digests of the tokenized input groups, which hold the titles' counts."""
    given, stop_words = context.lists.terms, context.lists.stop_words
    if stop_words is None:
        listed = () if given else languages.stop_words(context.job.language)
        stop_words = read_words(listed, context.job.tokenizer)
    choice = _Choice(slices, " ".join(parts), context.job.terms.count, given, stop_words)

    def make(_: str) -> _Chosen:
        return context.map("terms", _choose, [choice], quiet=True)[0]

    texts = [(stored.name, stored.content) for stored in slices]
    name = digest(code_version(__name__), texts, parts, choice.count, given, stop_words)
    chosen = context.ensure("choose terms", WORK, name, _Chosen, make).content
    if chosen.untitled:
        context.warn(
            f"No titles in {listing(chosen.untitled)}, so their terms are their commonest words. "
            "Name the field with --title, or give a list as terms.words."
        )
    if chosen.missing:
        context.warn(f"These terms are in no slice: {listing(chosen.missing)}.")
    if not chosen.terms:
        raise LangvarError("There are no terms. Check terms.words and terms.stop_words.")
    context.progress.note(f"{len(chosen.terms):,} words are terms.")
    return chosen.terms


def _choose(folder: Folder, choice: _Choice) -> _Chosen:
    vocabularies = read_vocabularies(folder, choice.slices)
    if choice.given is not None:
        missing = pa.array(choice.given, pa.large_string())
        for vocabulary in vocabularies:
            missing = missing.filter(pc.invert(pc.is_in(missing, vocabulary["word"])))
        absent = missing.to_pylist()
        return _Chosen(sorted(set(choice.given) - set(absent)), missing=absent)

    names, counts = sorted(stored.name for stored in choice.slices), TitleCounts()
    for name in choice.parts.split():
        reader = PartReader(folder, read_tokenized(folder, name).parts, names[0], names[-1])
        for rows in reader.rows(TITLES):
            counts.merge(rows.coded_by(pa.array(names, pa.string())))
    titles = counts.table().sort_by([("count", "descending"), ("word", "ascending")])
    stop_words = set(choice.stop_words)
    terms: set[str] = set()
    untitled = []
    for stored, vocabulary in zip(choice.slices, vocabularies, strict=True):
        own = titles.filter(pc.equal(titles["slice"], names.index(stored.name)))
        if not len(own):
            untitled.append(stored.name)
        words = (word.as_py() for word in (own if len(own) else vocabulary)["word"])
        terms.update(
            islice((w for w in words if _is_word(w) and w not in stop_words), choice.count)
        )
    return _Chosen(sorted(terms), untitled)


def _is_word(token: str) -> bool:
    """Numbers and lone Latin letters are common in titles, and are not terms."""
    return any(map(str.isalpha, token)) and not (len(token) == 1 and token.isascii())
