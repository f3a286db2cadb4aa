"""Reading the catalog of an older format as today's. The stored run is left as it is."""

from typing import Any

import msgspec

from langvar.read.slicing.variables import variables_of
from langvar.read.source import Source
from langvar.store.summary import Summary

_RENAMED_SINCE_1 = {"home": "attempt_dir", "blocks": "row_groups"}


def migrate_catalog(catalog: Any, summary: Summary) -> Any:
    if summary.format_version == 1:
        catalog = _from_format_1(catalog, summary)
    if summary.format_version <= 3:  # The variables are known only from the slices' names.
        names = [one["name"] for one in catalog["slices"] or catalog["trained"]]
        source = Source(by=catalog.get("by") or ("year" if catalog["times"] else "slice"))
        catalog["variables"] = msgspec.to_builtins(variables_of(source, names))
    return catalog


def _from_format_1(old: Any, summary: Summary) -> dict[str, Any]:
    catalog = _renamed(old)
    catalog["tokenizer"] = {"style": catalog["tokenizer"], "version": 1}
    for group in (catalog["trained"], catalog["shuffled"], *catalog["controls"]):
        for trained in group:
            trained["halves"] = (
                dict(zip(("first", "second"), trained["halves"], strict=False)) or None
            )
    catalog["slices"] = [trained["text"] for trained in catalog["trained"] if trained["text"]]
    if catalog["anchors"]:
        counts = {"of_main_models": summary.anchors, "of_halves": None}
        catalog["anchors"] = {"digest": "", "attempt_dir": catalog["anchors"], **counts}

    # Format 1 kept no list of analyses, and no copy of their tables but the published one.
    outputs: dict[str, Any] = {}
    catalog["outputs"] = outputs
    if summary.until in (None, "distances"):
        changes = ["changes"] if catalog["times"] else []
        outputs["distances"] = {"attempt_dir": "", "tables": ["distances", *changes]}
        if catalog["training"]["model"] in ("separate-cbow", "localized", "geodist"):
            tables = ["terms", "fields", "term_pairs", "term_slices"]
            outputs["terms"] = {"attempt_dir": "", "tables": tables}
    if catalog["highlights"]:
        state = {"null": catalog["null"]}
        outputs["words"] = {
            "attempt_dir": catalog["highlights"],
            "tables": ["words"],
            "state": state,
        }
    return catalog


def _renamed(value: Any) -> Any:
    if isinstance(value, dict):
        return {_RENAMED_SINCE_1.get(key, key): _renamed(item) for key, item in value.items()}
    return list(map(_renamed, value)) if isinstance(value, list) else value
