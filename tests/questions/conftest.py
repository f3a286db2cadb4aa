"""Two parties over four years, with three planted words.

The left speaks mostly early and the right mostly late, so that what changes with time looks like
a difference between the parties.
"""

import numpy as np
import pytest

import langvar
from tests import synthetic

YEARS = (2000, 2001, 2002, 2003)
TOKENS = {"Left": (60_000, 50_000, 20_000, 20_000), "Right": (20_000, 20_000, 50_000, 60_000)}


def planted(party, year):
    """For some topics: what is put into their sentences, and into what share of them."""
    is_late = year >= 2002
    return {
        11 if is_late and party == "Right" else 2: ("Red Tape", 0.8),
        9 if is_late else 4: ("wireless", 0.9 if is_late else 0.45),
        15: ("liberty", 0.9 if party == "Right" else 0.3),
    }


def speech(document, plants, random):
    sentences = []
    for ids in document.reshape(-1, 10):
        words = [synthetic.WORDS[token] for token in ids]
        topic = ids.min() // synthetic.WORDS_A_TOPIC
        if topic in plants and random.random() < plants[topic][1]:
            words.insert(5, plants[topic][0])
        sentences.append(" ".join(words) + ".")
    return " ".join(sentences)


@pytest.fixture(scope="session")
def speeches():
    random = np.random.default_rng(0)
    return [
        {
            "party": party,
            "year": year,
            "speaker": f"{party}{random.integers(80)}",
            "text": speech(document, planted(party, year), random),
        }
        for number, (party, sizes) in enumerate(TOKENS.items())
        for year, tokens in zip(YEARS, sizes, strict=True)
        for document in synthetic.documents(tokens, [number, year])
    ]


@pytest.fixture(scope="session")
def run_by(speeches, tmp_path_factory):
    def run(by, **settings):
        folder = tmp_path_factory.mktemp("parties")
        file = synthetic.write_jsonl(folder / "in.jsonl", speeches)
        settings = {"unit": "speaker", "analyses": "shifts"} | settings
        return langvar.run(file, by=by, out=folder / "out", **settings)

    return run


@pytest.fixture(scope="session")
def result(run_by):
    return run_by("party,year", **{"analyses": ["shifts", "distances"], "train.epochs": 2})


@pytest.fixture(scope="session")
def by_party(run_by):
    return run_by("party", **{"tokens.examples": False})
