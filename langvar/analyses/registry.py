"""The list of analyses, and which of them a job or a stored run has."""

from langvar.analyses.distances.record import DISTANCES
from langvar.analyses.partisanship.record import PARTISANSHIP
from langvar.analyses.phrases.record import PHRASES
from langvar.analyses.record import Analysis
from langvar.analyses.senses.record import SENSES
from langvar.analyses.shifts.record import SHIFTS
from langvar.analyses.terms.record import TERMS
from langvar.analyses.words.record import WORDS
from langvar.errors import LangvarError, listing
from langvar.job import Job
from langvar.store.stored_run import StoredRun

#: In the order in which they run.
ANALYSES = [DISTANCES, SHIFTS, PHRASES, SENSES, PARTISANSHIP, WORDS, TERMS]


def of_job(job: Job) -> list[Analysis]:
    """Refuses names that the job cannot have."""
    allowed = {one.name: one for one in ANALYSES if one.needs in job.models}
    quoting = {name for name, one in allowed.items() if one.quotes_text and not job.tokens.examples}
    if job.analyses is None:
        names = {name for name, one in allowed.items() if one.in_presets or not job.preset}
        names = {name for name in names - quoting if allowed[name].suits(job)}
    elif not (names := set(job.analyses)):
        raise LangvarError(f"analyses is empty. Choose from {listing([*allowed])}.")
    for name in sorted(names - allowed.keys()):
        exists = any(one.name == name for one in ANALYSES)
        problem = "this job's inputs or train.model cannot give" if exists else "does not exist"
        raise LangvarError(
            f"analyses names {name!r}, which {problem}. Choose from {listing([*allowed])}."
        )
    for name in names & quoting:
        raise LangvarError(
            f"analyses names {name!r}, which shows runs of words from the text, and "
            "tokens.examples=false forbids that. Leave one of the two out."
        )
    names |= {other for name in names for other in allowed[name].requires}
    chosen = [one for one in allowed.values() if one.name in names and job.reaches(one.until)]
    if job.until == "distances" and not chosen:
        raise LangvarError(
            f"--until distances stops before {listing(sorted(names))}. Leave one of the two out."
        )
    return chosen


def trains_models(job: Job) -> bool:
    """Whether the job needs the `[train]` table's models."""
    if job.until:
        return job.reaches("vectors")
    return any(one.needs_models for one in of_job(job))


def of_run(run: StoredRun) -> list[Analysis]:
    return [one for one in ANALYSES if one.name in run.catalog.outputs]


def in_telling_order(run: StoredRun) -> list[Analysis]:
    """Shift and what builds on it come first."""
    return sorted(of_run(run), key=lambda one: one.needs_models)


def table_names() -> list[str]:
    return [table.name for analysis in ANALYSES for table in analysis.tables]
