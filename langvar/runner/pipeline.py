"""The stages of a run in their order, up to publishing."""

import numpy as np

from langvar.analyses import registry
from langvar.analyses.record import Analysis, Outcome
from langvar.embed.kinds import Models
from langvar.read.slicing.slicer import arrange
from langvar.read.slicing.variables import variables_of
from langvar.stages import anchors, import_vectors, ingest, models, units
from langvar.stages.context import Context
from langvar.stages.publish import Computed
from langvar.store.catalog import Catalog
from langvar.store.inputs import stored_input
from langvar.store.listings import InputListing, write_listing


def run(context: Context, listing: InputListing) -> Computed:
    job, input_groups = context.job, listing.groups
    analyses = registry.of_job(job)
    catalog = Catalog(tokenizer=job.tokenizer, min_count=job.words.min_count)
    if job.imports_vectors:
        with context.timed("import"):
            import_vectors.run(context, catalog, input_groups)
        catalog.variables = variables_of(job.source, catalog.names)
        _keep_inputs(context, listing)
    else:
        context.trains_models = registry.trains_models(job)
        context.has_shifts = any(analysis.name == "shifts" for analysis in analyses)
        parts = ingest.run(context, catalog, input_groups)
        _keep_inputs(context, listing)

    def of_models(context: Context) -> dict[str, Outcome]:
        if context.trains_models:
            models.run(context, catalog, parts)
        if catalog.trained and job.reaches("distances") and Models.SEPARATE in job.models:
            with context.timed("compare"):
                catalog.anchors = anchors.run(context, catalog)
        return _analyse(context, catalog, [one for one in analyses if one.needs_models])

    def of_tokens(context: Context) -> dict[str, Outcome]:
        return _analyse(context, catalog, [one for one in analyses if not one.needs_models])

    # A model's own threads beside other tasks would be more than the cores.
    if context.cluster.runs_several and job.train.threads == 1:
        first, second = context.overlap(of_models, of_tokens)
    else:
        first, second = of_models(context), of_tokens(context)
    outcomes = first | second
    return _gathered(context, catalog, {one.name: outcomes[one.name] for one in analyses})


def _keep_inputs(context: Context, listing: InputListing) -> None:
    """All that later stages need of the inputs is now stored."""
    folder = context.folder
    context.used_dirs.add(write_listing(folder, context.job, listing))
    context.used_dirs.update(filter(None, (stored_input(folder, one) for one in listing.stamps)))


def _analyse(context: Context, catalog: Catalog, analyses: list[Analysis]) -> dict[str, Outcome]:
    outcomes = {}
    for analysis in analyses:
        with context.timed(analysis.stage or analysis.name):
            outcomes[analysis.name] = analysis.run(context, catalog, analysis.version)
        catalog.outputs[analysis.name] = outcomes[analysis.name].output
    return outcomes


def _gathered(context: Context, catalog: Catalog, outcomes: dict[str, Outcome]) -> Computed:
    catalog.outputs = {name: outcome.output for name, outcome in outcomes.items()}
    matrices: dict[str, np.ndarray] = {}
    mapped = None
    for outcome in outcomes.values():
        matrices |= outcome.matrices
        if outcome.slices is None or not catalog.trained:
            mapped = outcome.mapped if mapped is None else mapped
        elif outcome.mapped is not None and set(catalog.names) <= set(outcome.slices):
            rows = [outcome.slices.index(name) for name in catalog.names]
            mapped = outcome.mapped[np.ix_(rows, rows)]
        catalog.covered = catalog.covered or outcome.slices
    if catalog.covered and not catalog.trained:  # Nothing has looked at these slices yet.
        catalog.times = arrange(catalog.covered, context.job.source)[1]
        units.run(context, catalog.texts)
    return Computed(catalog, matrices, mapped)
