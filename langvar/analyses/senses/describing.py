"""From a sample of a target's uses to its senses with their labels."""

from collections.abc import Sequence

import numpy as np

from langvar.analyses.senses.inventory import Inventory
from langvar.analyses.senses.labels import Labeller
from langvar.measure.clusters import Classifier
from langvar.tokens.settings import Tokenizer
from langvar.uses.function_words import COMMONEST, function_words
from langvar.uses.space import Space
from langvar.uses.surroundings import Surroundings
from langvar.uses.use_features import UseFeatures


class SenseDescriber:
    def __init__(self, space: Space, tokenizer: Tokenizer, shows_text: bool) -> None:
        self.features = UseFeatures(space)
        stop_words = function_words(tokenizer, space.words[:COMMONEST].to_pylist())
        self._labeller = Labeller(space.words, self.features.frequencies, stop_words, shows_text)

    def inventory(
        self,
        target: str,
        uses: Surroundings,
        vectors: np.ndarray,
        classifier: Classifier,
        names: Sequence[str] | None = None,
    ) -> Inventory:
        """Senses that the user has not named are numbered, the commonest in the sample first."""
        if names is None:
            sizes = np.bincount(classifier.classes(vectors))
            classifier = classifier.of(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)])
        count = len(classifier.intercepts)
        labels = self._labeller.labels(target, uses, classifier.classes(vectors), count)
        return Inventory(classifier, list(names or range(1, count + 1)), labels)
