"""A result as an xarray Dataset, and as HTML for Jupyter."""

from html import escape

import numpy as np
import pandas as pd
import xarray as xr

from langvar.analyses import registry
from langvar.result.findings import findings
from langvar.store.stored_run import StoredRun


def dataset(slices: pd.DataFrame, pairs: pd.DataFrame) -> xr.Dataset:
    slices = slices.set_index("slice")
    names = slices.index.to_numpy(object)
    a, b = (slices.index.get_indexer(pairs[side]) for side in "ab")
    variables: dict[str, tuple] = {
        name: (("slice",), values.to_numpy()) for name, values in slices.items()
    }
    for measure, values in pairs.drop(columns=["a", "b"]).dropna(axis=1, how="all").items():
        matrix = np.diag(np.full(len(names), np.nan if measure in ("noise", "chance") else 0.0))
        matrix[a, b] = matrix[b, a] = values
        variables[measure] = (("a", "b"), matrix)
    return xr.Dataset(variables, {"slice": names, "a": names, "b": names})


def html(run: StoredRun) -> str:
    lines = findings(run) or [f"Stopped at {run.summary.until}."]
    lines += [f"Warning: {warning}" for warning in run.summary.warnings]
    tables = {"slices": run.table("slices")}
    for analysis in registry.of_run(run):
        if analysis.word_measures:
            tables[analysis.tables[0].name] = run.table(analysis.tables[0].name).iloc[:, :9]
    return "".join(
        [
            '<div class="tex2jax_ignore mathjax_ignore">',  # A $ in a name is no formula.
            f"<b>langvar run of {len(tables['slices'])} slices</b>",
            "<ul>",
            *(f"<li>{escape(line)}</li>" for line in lines),
            "</ul>",
            *(f"<code>{name}</code>{_head(table)}" for name, table in tables.items()),
            "</div>",
        ]
    )


def _head(table: pd.DataFrame) -> str:
    shown = table.head(10).dropna(axis=1, how="all")
    page = shown.to_html(index=False, border=0, na_rep="", float_format="{:.3g}".format)
    return page + (
        f"<p>and {len(table) - len(shown):,} more</p>" if len(table) > len(shown) else ""
    )
