"""How a model is trained. Imports nothing heavy."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from langvar.embed.kinds import KINDS, ModelKind

Positive = Annotated[int, Meta(ge=1)]


class Training(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The job's `[train]` table. Keys that gensim has keep its names and meanings."""

    model: Literal["skipgram", "cbow", "separate-cbow", "localized", "geodist"] = "skipgram"
    engine: Literal["simd", "gensim"] = "simd"
    vector_size: Annotated[int, Meta(ge=2, le=4096)] = 50
    window: Annotated[int, Meta(ge=1, le=1000)] = 5
    min_count: Positive = 3
    negative: Annotated[int, Meta(ge=1, le=63)] = 3
    sample: Annotated[float, Meta(ge=0, lt=1)] = 1e-3
    alpha: Annotated[float, Meta(gt=0, le=1)] = 0.025
    #: None follows the slices' size.
    epochs: Positive | None = None
    seed: Annotated[int, Meta(ge=0)] = 1
    threads: Positive = 1

    @property
    def kind(self) -> ModelKind:
        return KINDS[self.model]
