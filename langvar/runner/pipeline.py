"""A whole run, stage by stage."""

import numpy as np

from langvar.analyses import registry
from langvar.analyses.record import Analysis
from langvar.embed.kinds import Models
from langvar.read.files.groups import InputGroup
from langvar.read.slicing.slicer import arrange
from langvar.stages import anchors, import_vectors, ingest, models, publish, units
from langvar.stages.context import Context
from langvar.store.catalog import Catalog


def run(context: Context, input_groups: list[InputGroup]) -> None:
    job = context.job
    analyses = registry.of_job(job)
    catalog = Catalog(by=job.by, tokenizer=job.tokens.tokenizer, min_count=job.words.min_count)
    if job.imports_vectors:
        with context.timed("import"):
            import_vectors.run(context, catalog, input_groups)
    else:
        context.trains_models = registry.trains_models(job)
        catalog.slices, parts = ingest.run(context, input_groups)
        if context.trains_models:
            models.run(context, catalog, parts)
    if catalog.trained and job.reaches("distances") and Models.SEPARATE in job.models:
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
        if mapped is None and not (catalog.trained and outcome.slices is not None):
            mapped = outcome.mapped
        catalog.covered = catalog.covered or outcome.slices
    if catalog.covered and not catalog.trained:  # Nothing has looked at these slices yet.
        catalog.times = arrange(catalog.covered, context.job.source)[1]
        units.run(context, catalog.texts)
    with context.timed("publish"):
        publish.run(context, catalog, registry.table_names(), matrices, mapped)
