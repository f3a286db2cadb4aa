"""Generated text with a known structure, for tests that need a language."""

import json
from pathlib import Path

import numpy as np

TOPICS, WORDS_A_TOPIC = 20, 30
SHARED = ["the", "of", "and", "in", "to", "is", "that", "for"]
WORDS = [f"t{topic}w{word}" for topic in range(TOPICS) for word in range(WORDS_A_TOPIC)] + SHARED
_SENTENCE = 10


def documents(tokens, seed, drift=0.0, sentences=10):
    """Documents as arrays of ids into WORDS. Each sentence keeps to one topic.

    A word `t3w7` belongs to topic 3. `drift` is the share of the words, the same ones in every
    call, that belong to the next topic instead: the larger the gap in drift, the more words differ.
    """
    random = np.random.default_rng(seed)
    shape = (max(tokens // (_SENTENCE * sentences), 1), sentences, _SENTENCE)
    zipf = 1 / (np.arange(WORDS_A_TOPIC) + 3)
    ranks = random.choice(WORDS_A_TOPIC, shape, p=zipf / zipf.sum())
    # Topics come in bursts: a document favours one.
    favourite = random.integers(TOPICS, size=(shape[0], 1, 1))
    topics = random.integers(TOPICS, size=(*shape[:2], 1))
    topics = np.where(random.random(topics.shape) < 0.3, favourite, topics)
    moved = np.random.default_rng(0).random((TOPICS, WORDS_A_TOPIC)) < drift
    ids = (topics - moved[topics, ranks]) % TOPICS * WORDS_A_TOPIC + ranks
    shared = TOPICS * WORDS_A_TOPIC + random.integers(len(SHARED), size=shape)
    return list(np.where(random.random(shape) < 0.2, shared, ids).reshape(shape[0], -1))


def text(document):
    words = [WORDS[token] for token in document]
    sentences = (words[at : at + _SENTENCE] for at in range(0, len(words), _SENTENCE))
    return " ".join(" ".join(sentence).capitalize() + "." for sentence in sentences)


def records(years=(2000, 2001, 2002), tokens=20_000, step=0.15, seed=0):
    """Records with `year` and `text`, whose language drifts by `step` from year to year."""
    return [
        {"year": year, "text": text(document)}
        for number, year in enumerate(years)
        for document in documents(tokens, [seed, number], number * step)
    ]


def write_jsonl(path, rows):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path
