"""The words that no phrase starts or ends with, and that tell nothing in a label."""

from collections.abc import Sequence

from langvar.read.wordlists import read_words
from langvar.tokens import languages
from langvar.tokens.settings import Tokenizer

#: So many of the commonest words stand in for a list.
COMMONEST = 50
#: A list that has this share of them is taken to be the text's.
_FITTING_SHARE = 0.55
#: The usual lists for English also have words such as "world", "bill" and "interest".
_ENGLISH = """
a about above across after again against all almost along already also although always am among an
and another any anyone anything are around as at be because been before being below between beyond
both but by can cannot could did do does doing down during each either else enough even ever every
everyone everything few for from further had has have having he her here hers herself him himself
his how however i if in indeed instead into is it its itself just least less many may me might more
most much must my myself neither never no nor not nothing now of off often on once one only onto or
other others our ours ourselves out over own per perhaps quite rather really same several shall she
should since so some someone something still such than that the their theirs them themselves then
there thereby therefore these they this those though through throughout thus to too toward towards
under unless until up upon us very via was we well were what whatever when where whereas whether
which while who whom whose why will with within without would yes yet you your yours yourself
aren't can't couldn't didn't doesn't don't hasn't haven't he's i'd i'll i'm i've isn't it's she's
shouldn't that's there's they'd they'll they're they've wasn't we'll we're we've weren't what's
won't wouldn't you'd you'll you're you've
"""


def listed(tokenizer: Tokenizer, commonest: Sequence[str]) -> frozenset[str]:
    """The stop words of the run's language or, if it names none, of the one that the text fits.

    Empty if there is no such list.
    """
    commonest = commonest[:COMMONEST]

    def fit(language: str) -> float:
        return len(_of_language(language).intersection(commonest)) / max(len(commonest), 1)

    language = tokenizer.language or "en"
    if not tokenizer.language and fit(language) < _FITTING_SHARE:
        import stopwordsiso

        language = max(sorted(stopwordsiso.langs()), key=fit)
        if fit(language) < _FITTING_SHARE:
            return frozenset()
    return frozenset(read_words(_of_language(language), tokenizer))


def function_words(tokenizer: Tokenizer, commonest: Sequence[str]) -> frozenset[str]:
    return listed(tokenizer, commonest) or frozenset(commonest[:COMMONEST])


def _of_language(language: str) -> frozenset[str]:
    return frozenset(_ENGLISH.split()) if language == "en" else languages.stop_words(language)
