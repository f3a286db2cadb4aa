"""The choices of `train.model`, and what each gives the analyses."""

from dataclasses import dataclass
from enum import Flag, auto


class Models(Flag):
    """What an analysis can ask a run for."""

    #: The slices' tokens. Imported vectors come without them.
    TOKENS = auto()
    #: Word vectors for every slice, of any kind.
    VECTORS = auto()
    #: A model for each slice, each on axes of its own, and the anchors to compare them by.
    SEPARATE = auto()
    #: A list of terms, with a vector for each in each slice.
    TERMS = auto()


@dataclass(frozen=True)
class ModelKind:
    gives: Models
    is_cbow: bool
    #: What was trained, for a paper's methods, and the works that this cites.
    description: str
    references: tuple[str, ...] = ()
    #: In a joint model: whether the terms alone differ by slice, or every word by an offset.
    localizes_terms: bool = False
    has_offsets: bool = False

    @property
    def is_joint(self) -> bool:
        """Whether one model is trained over all the slices, so that they share their axes."""
        return Models.SEPARATE not in self.gives


_SEPARATE = Models.VECTORS | Models.SEPARATE
_JOINT = Models.VECTORS | Models.TERMS

KINDS = {
    "skipgram": ModelKind(_SEPARATE, False, "a skip-gram model for each slice"),
    "cbow": ModelKind(_SEPARATE, True, "a CBOW model for each slice"),
    "separate-cbow": ModelKind(_SEPARATE | Models.TERMS, True, "a CBOW model for each slice"),
    "localized": ModelKind(
        _JOINT,
        True,
        "one CBOW model over all slices, in which each term has its own vector in each slice "
        "(Zhou et al. 2018),",
        localizes_terms=True,
    ),
    "geodist": ModelKind(
        _JOINT,
        False,
        "one skip-gram model over all slices, in which a word's vector is a shared one plus an "
        "offset for the slice (after Kulkarni et al. 2016),",
        references=("Kulkarni, Perozzi and Skiena (2016).",),
        has_offsets=True,
    ),
}
