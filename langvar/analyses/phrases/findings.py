"""The phrases in plain sentences, and as the report lists them."""

from dataclasses import replace
from functools import partial

from langvar.analyses.phrases import queries
from langvar.analyses.rankings import Ranking, word_findings
from langvar.analyses.record import WordAccount
from langvar.analyses.shifts import findings as of_words
from langvar.analyses.wording import counted
from langvar.store.stored_run import StoredRun
from langvar.uses.corpus import Corpus


def findings(run: StoredRun) -> list[str]:
    phrases = queries.stored(run, "ranking").to_pandas()
    return word_findings(phrases, counted(run), "shift", "phrases")[-1:] if len(phrases) else []


def explain(run: StoredRun, word: str) -> WordAccount:
    phrases, dates = (queries.stored(run, name).to_pandas() for name in ("ranking", "dates"))
    return WordAccount(of_words.standing(run, phrases, dates, word, "phrases"))


def rankings(run: StoredRun) -> list[Ranking]:
    phrases, dates = (queries.stored(run, name).to_pandas() for name in ("ranking", "dates"))
    if phrases.empty:
        return []
    has_courses = bool(Corpus(run).timelines)
    phrases = phrases.join(dates.set_index("word"), on="word") if len(dates) else phrases
    return [
        replace(
            of_words.ranking_of(run, phrases),
            label="Phrases",
            noun="phrase",
            heading="Which phrases are used differently?",
            stable=[],
            courses=partial(of_words.courses, queries.usage_rows, run) if has_courses else None,
        )
    ]
