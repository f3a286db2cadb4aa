"""`catalog.json`: which stored outputs make up the finished run."""

from typing import Literal

import msgspec
from msgspec import Struct

from langvar.embed.settings import Training
from langvar.errors import LangvarError
from langvar.measure.significance import Null
from langvar.store.folder import Folder
from langvar.store.models import StoredModel
from langvar.store.run import remedy
from langvar.store.slices import StoredSlice

_CATALOG = "catalog.json"


class Trained(Struct, frozen=True):
    """A slice, or a control slice, with its models."""

    name: str
    #: None for vectors that were trained elsewhere.
    text: StoredSlice | None
    main: StoredModel
    halves: tuple[StoredModel, ...]


class Catalog(Struct, kw_only=True):
    trained: list[Trained] = []
    #: Control slices by deal. Those of one deal share no text.
    controls: list[list[Trained]] = []
    #: For a joint model with controls: the slices of that model on shuffled labels.
    shuffled: list[Trained] = []
    #: Where slices are times, each one's midpoint in years.
    times: list[float] | None = None
    #: The home of the anchor lists.
    anchors: str | None = None
    #: The home of each pair's top words, and of the words' courses.
    highlights: str | None = None
    #: The job's settings that a result needs in order to score or look up words.
    tokenizer: Literal["words", "whitespace"] = "words"
    min_count: int = 0
    training: Training = Training()
    null: Null | None = None

    @property
    def names(self) -> list[str]:
        return [trained.name for trained in self.trained]

    @property
    def texts(self) -> list[StoredSlice]:
        return [trained.text for trained in self.trained if trained.text]

    @property
    def imported(self) -> bool:
        return len(self.texts) < len(self.trained)

    @property
    def mains(self) -> list[StoredModel]:
        return [trained.main for trained in self.trained]

    @property
    def halves(self) -> list[StoredModel]:
        """The slices' halves in order, then the controls'."""
        groups = (self.trained, *self.controls)
        return [half for group in groups for trained in group for half in trained.halves]


def write_catalog(folder: Folder, catalog: Catalog) -> None:
    folder.write(_CATALOG, msgspec.json.encode(catalog))


def read_catalog(folder: Folder) -> Catalog:
    try:
        return msgspec.json.decode(folder.read(_CATALOG) or b"", type=Catalog)
    except msgspec.DecodeError:
        raise LangvarError(
            f"{folder.url(_CATALOG)} is damaged or missing. {remedy(folder)}"
        ) from None
