"""A paragraph for a paper's methods section, with the run's own settings, and its references."""

from functools import cache
from typing import NamedTuple

import jinja2

from langvar.analyses import registry
from langvar.store.stored_run import StoredRun

_SKIP_GRAM = (
    "Mikolov, Sutskever, Chen, Corrado and Dean (2013). Distributed representations of words and "
    "phrases and their compositionality. Advances in Neural Information Processing Systems, "
    "3111–3119."
)
_SHARED_NEGATIVES = "Ji et al. (2016). arXiv:1604.04661."


class MethodsText(NamedTuple):
    paragraph: str
    references: list[str]

    def __str__(self) -> str:
        return "\n".join([self.paragraph, "", "References", *self.references])


def methods(run: StoredRun) -> MethodsText:
    """The measure that leads comes first."""
    run.require("distances", "methods")
    catalog, analyses = run.catalog, registry.in_telling_order(run)
    training, is_trained = catalog.training, bool(catalog.trained) and not catalog.imported
    shares_negatives = is_trained and training.engine == "simd" and not training.kind.is_cbow
    text = (
        _environment()
        .get_template("result/methods.txt")
        .render(
            catalog=catalog,
            summary=run.summary,
            job=run.job,
            training=training,
            names=catalog.names,
            table=run.table,
            shares_negatives=shares_negatives,
            of_tokens=[one for one in analyses if not one.needs_models],
            of_models=[one for one in analyses if one.needs_models],
        )
    )
    references = [reference for one in analyses for reference in one.references]
    references += [*training.kind.references] * is_trained + [_SHARED_NEGATIVES] * shares_negatives
    references += [_SKIP_GRAM] * (not catalog.imported)
    return MethodsText(" ".join(text.split()), sorted(set(references)))


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("langvar", "")
    environment = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined)
    environment.filters["number"] = "{:,.0f}".format
    return environment
