"""The list of analyses, and which of them a job or a stored run has."""

from langvar.analyses.distances.record import DISTANCES
from langvar.analyses.record import Analysis
from langvar.analyses.shifts.record import SHIFTS
from langvar.analyses.terms.record import TERMS
from langvar.analyses.words.record import WORDS
from langvar.job import Job
from langvar.store.stored_run import StoredRun

#: In the order in which they run, and in which their findings are told.
ANALYSES = [DISTANCES, SHIFTS, WORDS, TERMS]


def of_job(job: Job) -> list[Analysis]:
    return [one for one in ANALYSES if one.needs in job.models and job.reaches(one.until)]


def of_run(run: StoredRun) -> list[Analysis]:
    return [one for one in ANALYSES if one.name in run.catalog.outputs]


def table_names() -> list[str]:
    return [table.name for analysis in ANALYSES for table in analysis.tables]
