"""Saying what cleaning found, and where residue or drops could pass for a finding."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from langvar.read.batch import DOCUMENTS, Tally
from langvar.read.cleaning import residue
from langvar.stages.context import Context
from langvar.tokens import languages

#: A slice stands out when its share and the others' are this many times and this far apart.
_NOTABLE_RATIO, _NOTABLE_GAP = 3, 0.02
#: Residue that is left in gets a warning from this share of the documents, however it is spread.
_NOTABLY_LEFT = 0.02
_NOTABLY_TEXTLESS = 0.2
_NOTABLY_FOREIGN = 1 / 3
_ADVICE = {
    residue.MOJIBAKE: "UTF-8 was once read as Latin-1 or the like. Mend it with ftfy.fix_text",
    residue.LOST: "The text was once decoded wrongly. Convert it again from the original",
    residue.BYTES: "Python's bytes were saved as they print. Mend each text with "
    "ast.literal_eval(text).decode()",
    residue.CUT: "Such texts were truncated, as tweets are at 140 characters, and may end inside a "
    "word. Name a field that has the whole text with --text, or collect it again",
    residue.LICENCE: "Its words count as the writer's. Cut such headers and footers from the texts",
}

#: By kind of residue or reason for a drop, and then by slice.
Counts = Mapping[str, Mapping[str, int]]


def report(context: Context, tally: Tally, duplicates: Counts) -> None:
    """Enter the counts in the summary, and warn."""
    documents = tally.by_slice.get(DOCUMENTS, {})
    found = _sorted({name: tally.by_slice.get(name, {}) for name in residue.NAMES.values()})
    dropped = _sorted(
        {name: tally.by_slice.get(name, {}) for name in tally.dropped} | {**duplicates}
    )
    context.summary.residue, context.summary.dropped_by_slice = found, dropped
    _report_removable(context, found, documents)
    _warn_of_unmendable(context, found, documents, tally.examples)
    _warn_of_drops(context, tally, dropped, documents)
    _advise_on_language(context, tally.languages)


def _sorted(counts: Counts) -> dict[str, dict[str, int]]:
    kept = {name: {s: n for s, n in sorted(own.items()) if n} for name, own in counts.items()}
    return {name: own for name, own in sorted(kept.items()) if own}


def _report_removable(context: Context, found: Counts, documents: Mapping[str, int]) -> None:
    counts = {name: found[name] for name in residue.REMOVED.values() if name in found}
    if not counts:
        return
    totals = ", ".join(f"{sum(own.values()):,} with {name}" for name, own in counts.items())
    cleans = context.job.tokens.clean
    context.progress.note(f"Documents {'cleaned' if cleans else 'left uncleaned'}: {totals}.")
    if uneven := _uneven(counts, documents):
        outcome = (
            "That was cleaned. Check that the slices were collected and saved alike."
            if cleans
            else "It will pass for a difference in language. Leave out tokens.clean=false."
        )
        (context.note if cleans else context.warn)(
            f"Slices differ in their residue: {uneven}. {outcome}"
        )


def _warn_of_unmendable(
    context: Context, found: Counts, documents: Mapping[str, int], examples: Mapping[str, str]
) -> None:
    for kind, name in residue.LEFT.items():
        if name not in found:
            continue
        count, total = sum(found[name].values()), sum(documents.values())
        contrast = standing_out(found[name], documents)
        if contrast or count >= _NOTABLY_LEFT * total:
            where = f" ({contrast})" if contrast else ""
            example = f', as in "{examples[name]}"' if name in examples else ""
            context.warn(
                f"{count:,} of {total:,} documents hold {name}{where}{example}. {_ADVICE[kind]}."
            )


def _warn_of_drops(
    context: Context, tally: Tally, dropped: Counts, documents: Mapping[str, int]
) -> None:
    records = Counter(documents)
    for reason in dropped.keys() - {"no words", "duplicate", "near-duplicate"}:
        records.update(dropped[reason])  # These were dropped before they became documents.
    if uneven := _uneven(dropped, records):
        context.warn(
            f"Slices differ in the records that were dropped: {uneven}. What is left of them may "
            "not be comparable. summary.json has the counts."
        )
    textless = tally.dropped.get("no text", 0)
    if textless >= _NOTABLY_TEXTLESS * records.total() > 0:
        context.warn(
            f"{textless:,} of {records.total():,} records have no text. If theirs is in another "
            "field, copy it into one field, and name that with --text."
        )


def _uneven(counts: Counts, totals: Mapping[str, int]) -> str:
    contrasts = {name: standing_out(own, totals) for name, own in counts.items()}
    return "; ".join(f"{name} ({contrast})" for name, contrast in contrasts.items() if contrast)


def standing_out(counts: Mapping[str, int], totals: Mapping[str, int]) -> str | None:
    """The slice whose share is farthest from that of the others together, if it is far and sure.

    >>> standing_out({"a": 40, "b": 3}, {"a": 100, "b": 100, "c": 100})
    '40% in a, 2% elsewhere'
    """
    if len(totals) < 2:
        return None
    names = sorted(totals)
    some, own = (np.array([of.get(name, 0) for name in names], float) for of in (counts, totals))
    others = own.sum() - own
    share, rest, overall = some / own, (some.sum() - some) / others, some.sum() / own.sum()
    gap = np.abs(share - rest)
    # A z-test of two shares, with a limit that grows with the slices that had a chance to pass.
    noise = np.sqrt(overall * (1 - overall) * (1 / own + 1 / others))
    is_sure = (gap > noise * math.sqrt(2 * math.log(200 * len(names)))) & (gap * own >= 5)
    is_far = np.maximum(share, rest) >= _NOTABLE_RATIO * np.minimum(share, rest)
    notable = is_sure & is_far & (gap >= _NOTABLE_GAP)
    if not notable.any():
        return None
    # A slice that has more is named before one that has less.
    at = np.argmax(notable * (np.round(gap, 9) + (share > rest)))
    return f"{share[at]:.0%} in {names[at]}, {rest[at]:.0%} elsewhere"


def _advise_on_language(context: Context, guesses: Mapping[str, int]) -> None:
    given = context.job.language
    if given not in (None, "en") and not languages.stop_words(given):
        context.warn(
            f"There is no list of stop words for the language {given}. Give your own to "
            "terms.stop_words, and to `langvar words` with --stop-words."
        )
    guess = max(sorted(guesses.keys() - {""}), key=guesses.__getitem__, default=None)
    if given is None and guess and guesses[guess] >= _NOTABLY_FOREIGN * sum(guesses.values()):
        gains = ["its stop words"]
        if context.job.tokens.tokenizer == "words":
            gains += ["splitting elided words such as l'"] * (guess in languages.ELIDING)
            gains += ["ı as the lower case of I"] * (guess in languages.DOTLESS_I)
        context.warn(
            f"The text looks like {languages.name(guess)}. Give --language {guess} for "
            f"{' and for '.join(gains)}, or name the language that it is."
        )
