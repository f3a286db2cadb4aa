"""A whole run, stage by stage."""

import numpy as np

from langvar.analyses import registry
from langvar.analyses.record import Analysis
from langvar.embed.kinds import Models
from langvar.read.files.groups import InputGroup
from langvar.stages import anchors, import_vectors, ingest, models, publish
from langvar.stages.context import Context
from langvar.store.catalog import Catalog


def run(context: Context, input_groups: list[InputGroup]) -> None:
    job = context.job
    analyses = registry.of_job(job)
    catalog = Catalog(tokenizer=job.tokens.tokenizer, min_count=job.words.min_count)
    if job.imports_vectors:
        with context.timed("import"):
            import_vectors.run(context, catalog, input_groups)
    else:
        catalog.slices, parts = ingest.run(context, input_groups)
        if job.reaches("vectors"):
            models.run(context, catalog, parts)
    if job.reaches("distances") and Models.SEPARATE in job.models:
        with context.timed("compare"):
            catalog.anchors = anchors.run(context, catalog)
    _analyse_and_publish(context, catalog, analyses)


def _analyse_and_publish(context: Context, catalog: Catalog, analyses: list[Analysis]) -> None:
    matrices: dict[str, np.ndarray] = {}
    mapped = None
    for analysis in analyses:
        with context.timed(analysis.stage or analysis.name):
            outcome = analysis.run(context, catalog, analysis.version)
        catalog.outputs[analysis.name] = outcome.output
        matrices |= outcome.matrices
        mapped = outcome.mapped if mapped is None else mapped
    with context.timed("publish"):
        publish.run(context, catalog, registry.table_names(), matrices, mapped)
