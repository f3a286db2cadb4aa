"""`catalog.json`: which stored outputs make up the finished run."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from langvar.embed.settings import Training
from langvar.errors import UnreadableRun
from langvar.read.slicing.variables import Variable
from langvar.store.documents import DocumentFile
from langvar.store.folder import Folder
from langvar.store.migration import migrate_catalog
from langvar.store.models import StoredModel
from langvar.store.slices import StoredSlice
from langvar.store.summary import CATALOG, Summary, remedy
from langvar.tokens.settings import Tokenizer


class Halves(Struct, frozen=True):
    """The models of two samples of one slice that share no text."""

    first: StoredModel
    second: StoredModel

    def __iter__(self) -> Iterator[StoredModel]:
        return iter((self.first, self.second))


class Trained(Struct, frozen=True):
    """A slice, or a control slice, with its models."""

    name: str
    #: None for vectors that were trained elsewhere.
    text: StoredSlice | None
    main: StoredModel
    halves: Halves | None = None


class Anchors(Struct, frozen=True):
    """The stored lists of anchors, and their lengths."""

    digest: str
    attempt_dir: str
    of_main_models: int
    #: None without controls.
    of_halves: int | None


class Output(Struct, frozen=True):
    """What an analysis stored."""

    #: Holds each of `tables` as `<name>.parquet`, and any other files of the analysis.
    attempt_dir: str
    tables: list[str]
    #: Whatever small values the analysis needs in order to answer questions later.
    state: dict[str, Any] = {}


class Documents(Struct, frozen=True):
    """What is known of each document."""

    #: In the order of their numbers.
    files: list[DocumentFile]
    #: The names of the fields that are kept, and of those that gave the id and the time.
    kept: list[str]
    id: str | None
    time: str | None
    #: Whether any has a time, from a field or from its file's name.
    is_dated: bool
    #: The seed that the units' hashes were made with.
    seed: int


class Catalog(Struct, kw_only=True):
    #: Every slice that has text, compared or not, in display order.
    slices: list[StoredSlice] = []
    #: None for n-grams, and up to format 3.
    documents: Documents | None = None
    trained: list[Trained] = []
    #: Control slices by pool. Those of one pool share no text.
    controls: list[list[Trained]] = []
    #: Whether units write in several slices. Each is then in the same half of all of them.
    shares_units: bool = False
    #: For a joint model with controls: the slices of that model on shuffled labels.
    shuffled: list[Trained] = []
    #: The slices of an analysis that needs no model for each.
    covered: list[str] | None = None
    #: Where the slices of `names` are times, each one's midpoint in years.
    times: list[float] | None = None
    anchors: Anchors | None = None
    terms: list[str] = []
    #: By the name of each analysis that ran.
    outputs: dict[str, Output] = {}
    #: The job's settings that a result needs in order to score or look up words.
    tokenizer: Tokenizer = Tokenizer()
    #: Whether residue was removed from the text, whatever its format. False in format 1.
    cleaned: bool = False
    min_count: int = 0
    #: The one or two that the slices are made from.
    variables: list[Variable] = []
    training: Training = Training()

    @property
    def names(self) -> list[str]:
        """The rows of the table of slices."""
        return [one.name for one in self.trained] or [text.name for text in self.texts]

    @property
    def texts(self) -> list[StoredSlice]:
        """The text of those slices; none for imported vectors."""
        if self.trained:
            return [trained.text for trained in self.trained if trained.text]
        covered = set(self.covered or ())
        return [text for text in self.slices if text.name in covered or not covered]

    @property
    def imported(self) -> bool:
        return len(self.texts) < len(self.trained)

    @property
    def mains(self) -> list[StoredModel]:
        return [trained.main for trained in self.trained]

    @property
    def halves(self) -> list[StoredModel]:
        """Those of the slices and of the control slices."""
        groups = (self.trained, *self.controls)
        return [half for group in groups for trained in group for half in trained.halves or ()]


def write_catalog(folder: Folder, catalog: Catalog) -> None:
    folder.write(CATALOG, msgspec.json.encode(catalog))


def read_catalog(folder: Folder, summary: Summary) -> Catalog:
    try:
        stored = msgspec.json.decode(folder.read(CATALOG) or b"")
        return msgspec.convert(migrate_catalog(stored, summary), Catalog)
    except (msgspec.DecodeError, KeyError, TypeError):
        raise UnreadableRun(
            f"{folder.url(CATALOG)} is damaged or missing. {remedy(folder)}"
        ) from None
