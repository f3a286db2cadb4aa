"""The two passes over the tokens: for a sample of some targets' uses, and to count every use."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from langvar.measure.clusters import Classifier
from langvar.store.folder import Folder
from langvar.tokens import FOLDS
from langvar.uses.corpus import RunTasks
from langvar.uses.listing import UseTable, finder
from langvar.uses.phrase_list import PhraseList
from langvar.uses.scan import scan
from langvar.uses.space import read_space
from langvar.uses.surroundings import Surrounder, Surroundings
from langvar.uses.target import Target
from langvar.uses.texts import TASK_BYTES, Text, shares_by_slice
from langvar.uses.use_features import UseFeatures

#: The uses that senses are found in. The slices share a larger sample, since many may have none.
FITTED_USES, _SAMPLED_USES, _LEAST_A_SLICE = 3000, 12_000, 20


def use_table(target: Target | PhraseList, space_dir: str) -> UseTable:
    return UseTable(target, [Surrounder(space_dir)], Surrounder.columns)


def most_a_slice(slices: int) -> int:
    return min(max(_SAMPLED_USES // slices, _LEAST_A_SLICE), FITTED_USES)


def balanced(uses: pa.Table, count: int) -> pa.Table:
    """So many of a `UseTable`'s rows: every slice's first, then every slice's second, and so on."""
    rows = uses.select(["slice", "order"]).to_pandas().sort_values(["order", "slice"])
    turns = rows.groupby("slice").cumcount().sort_values(kind="stable")
    return uses.take(turns.index[:count].to_numpy())


def tally(
    slices: np.ndarray, uses: Surroundings, senses: np.ndarray, shape: Sequence[int]
) -> np.ndarray:
    """Counts by slice, fold and sense. `shape` is (slices, senses)."""
    size = shape[0], FOLDS, shape[1]
    cells = np.ravel_multi_index((slices, uses.fold, senses), size)
    return np.bincount(cells, uses.weight, np.prod(size)).reshape(size)


def count_senses(
    run_tasks: RunTasks,
    target: Target,
    space_dir: str,
    texts: Sequence[Text],
    classifier: Classifier,
) -> np.ndarray:
    """The `tally` of all of one target's uses."""
    shares, task = shares_by_slice(texts), partial(count_share, target, space_dir, [classifier])
    (counts,) = gathered(texts, shares, run_tasks("senses", task, shares, TASK_BYTES), [classifier])
    return counts


def gathered(
    texts: Sequence[Text],
    shares: list[list[Text]],
    done: Iterable[np.ndarray],
    classifiers: Sequence[Classifier],
) -> list[np.ndarray]:
    """The `tally` of each classifier's target, from `count_share` of each of these shares."""
    place = {text.name: at for at, text in enumerate(texts)}
    ends = np.cumsum([len(one.intercepts) for one in classifiers])
    counts = np.zeros((len(texts), FOLDS, ends[-1]))
    for share, own in zip(shares, done, strict=True):
        counts[[place[text.name] for text in share]] += own
    return np.split(counts, ends[:-1], axis=2)


def count_share(
    target: Target | PhraseList,
    space_dir: str,
    classifiers: Sequence[Classifier],
    folder: Folder,
    texts: list[Text],
) -> np.ndarray:
    """All the targets' senses are numbered together."""
    features, surrounder = UseFeatures(read_space(folder, space_dir)), Surrounder(space_dir)
    joint = Classifier(*map(np.hstack, zip(*classifiers, strict=True)))
    owners = np.repeat(np.arange(len(classifiers)), [len(one.intercepts) for one in classifiers])
    counts = np.zeros((len(texts), FOLDS, len(owners)))
    for words, parts in scan(folder, texts, Surrounder.columns):
        find, rows = finder(target, words), surrounder.rows(folder, words)
        for part in parts:
            found, targets = find(part)
            if len(targets):
                uses = Surroundings.around(part, found, rows)
                scores = joint.scores(features.whole(uses))
                senses = np.where(owners == targets[:, None], scores, -np.inf).argmax(axis=1)
                counts += tally(part.texts[found.rows], uses, senses, (len(texts), len(owners)))
    return counts
