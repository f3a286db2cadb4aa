"""The object that `langvar.run` and `langvar.open` return."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
import pandas as pd

from langvar.errors import LangvarError, listing, suggest
from langvar.store.anchors import read_anchors
from langvar.store.catalog import Catalog, Trained, read_catalog
from langvar.store.folder import Folder
from langvar.store.models import ModelReader
from langvar.store.run import JOB, Summary
from langvar.store.tables import read_table

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_STAGES = ("tokens", "vectors", "distances", None)


class Result:
    """A finished run. Get one from `langvar.run` or `langvar.open`."""

    def __init__(self, folder: Folder, summary: Summary) -> None:
        self._folder, self._summary = folder, summary

    def __repr__(self) -> str:
        return f"<langvar.Result of {len(self.slices)} slices in {self.location}>"

    @property
    def location(self) -> str:
        """The run's folder, as a path or URL."""
        return self._folder.location

    @property
    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds: records kept and dropped, sizes, seconds and warnings."""
        return msgspec.to_builtins(self._summary)

    @cached_property
    def slices(self) -> pd.DataFrame:
        """A row a slice: `slice, documents, tokens, tokens_used`, and `x, y` on the map."""
        return self._table("slices", "tokens")

    @cached_property
    def distances(self) -> pd.DataFrame:
        """A row a pair: `a, b, anchor, procrustes, jsd, divergence, noise, chance`."""
        return self._table("distances", "distances")

    @cached_property
    def anchors(self) -> list[str]:
        """The words that `anchor` and `procrustes` were computed on."""
        self._require("distances", "anchors")
        return read_anchors(self._folder, self._catalog.anchors or "").to_pylist()

    def vectors(self, slice: str) -> "KeyedVectors":
        """A slice's main model as gensim KeyedVectors, with each word's `count` attribute."""
        from gensim.models import KeyedVectors

        self._require("vectors", "vectors")
        reader = ModelReader(self._folder, self._trained(slice).main)
        vectors = KeyedVectors(reader.model.width)
        vectors.add_vectors(reader.words().to_pylist(), reader.vectors())
        vectors.expandos["count"] = reader.counts()
        return vectors

    @cached_property
    def _catalog(self) -> Catalog:
        return read_catalog(self._folder)

    def _trained(self, name: str) -> Trained:
        name, names = str(name), self._catalog.names
        if name in names:
            return self._catalog.trained[names.index(name)]
        if name in self._summary.set_aside:
            raise LangvarError(
                f"{name} was set aside for its size. Lower slices.min_tokens to compare it."
            )
        raise LangvarError(
            f"There is no slice {name!r}.{suggest(name, names)} The slices are {listing(names)}."
        )

    def _table(self, name: str, stage: str | None) -> pd.DataFrame:
        self._require(stage, name)
        return read_table(self._folder, name).to_pandas()

    def _require(self, stage: str | None, what: str) -> None:
        until = self._summary.until
        if _STAGES.index(until) < _STAGES.index(stage):
            raise LangvarError(
                f"This run stopped at --until {until}, so it has no {what}. Run it again without "
                f"--until (or without that line in {self._folder.url(JOB)}); finished work is kept."
            )
