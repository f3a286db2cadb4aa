"""From stored slices to the models that the analyses need."""

from msgspec import structs

from langvar.design.budget import divide, least_tokens
from langvar.design.experiment import design
from langvar.embed.kinds import Models
from langvar.errors import listing
from langvar.read.slicing.slicer import arrange
from langvar.stages import choose_terms, controls, train, train_joint, units
from langvar.stages.context import Context
from langvar.store.catalog import Catalog
from langvar.store.slices import StoredSlice


def run(context: Context, catalog: Catalog, parts: list[str]) -> None:
    """Design the experiment and train it, and enter the models in the catalog."""
    job, summary, slices = context.job, context.summary, catalog.slices
    sizes = _sizes(context, slices)
    by_name = {stored.name: stored for stored in slices}
    names, catalog.times = arrange(divide(job.sizing, sizes)[0], job.source)
    compared, pools = [by_name[name] for name in names], []
    unit_sizes = units.run(context, compared)
    catalog.shares_units = unit_sizes.are_shared
    plan = design(job.sizing, sizes, slices[0].weighted, unit_sizes)
    budget = plan.budget
    summary.set_aside, summary.epochs = budget.set_aside, budget.epochs
    summary.budget, summary.budget_set_by = budget.matched, budget.set_by
    for warning in budget.warnings:
        context.about_models(warning)
    for note in budget.notes:
        context.progress.note(note)

    catalog.training = structs.replace(job.train, epochs=budget.epochs)
    if Models.TERMS in job.models:
        catalog.terms = choose_terms.run(context, compared, parts)
    if plan.pools:
        with context.timed("controls"):
            pools = controls.run(context, compared, plan)
    with context.timed("train"):
        if plan.is_joint:
            catalog.trained, catalog.shuffled = train_joint.run(
                context, compared, catalog.terms, plan
            )
        else:
            catalog.trained, catalog.controls = train.run(context, compared, pools, plan)
    if untrained := [one.name for one in catalog.trained if not one.main.has_learned]:
        context.warn(
            f"Training hardly moved the vectors of {listing(untrained)} from their random start, "
            "so distances and word scores mean nothing. Raise train.epochs, or leave train.alpha "
            "and train.sample at their defaults."
        )


def _sizes(context: Context, slices: list[StoredSlice]) -> dict[str, int]:
    """Their tokens. One that is nearly all one unit counts as small, lest it starve the others."""
    sizes = {stored.name: stored.tokens if stored.thinned else stored.usable for stored in slices}
    least = least_tokens(context.job.sizing, sizes)
    for stored in slices if context.job.controls else ():
        halves = 2 * (stored.tokens - (stored.largest_unit or 0))
        if 0 < halves < least <= sizes[stored.name]:
            sizes[stored.name] = halves
            context.about_models(
                f"One {context.summary.unit} has nearly all of {stored.name}, so two halves of "
                f"whole units have only {halves:,} tokens."
            )
    return sizes
