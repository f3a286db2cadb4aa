import numpy as np
import pytest
from numba import njit

from langvar.embed import gensim_engine, simd_engine
from langvar.embed.settings import Training
from langvar.embed.text import Chunk, count
from langvar.measure.anchor import centred_rows
from tests import synthetic

ENGINES = pytest.mark.parametrize("engine", [simd_engine, gensim_engine], ids=["simd", "gensim"])


def chunk(documents):
    offsets = np.cumsum([0, *map(len, documents)])
    return Chunk(np.concatenate(documents).astype(np.int32), offsets)


def train(engine, chunks, **settings):
    counts = count(lambda: chunks, len(synthetic.WORDS))
    return engine.train(lambda: chunks, counts, Training(**{"epochs": 10, **settings}))


def topic_accuracy(embedding):
    """How often a word's nearest word is of its own topic."""
    topical = embedding.ids < synthetic.TOPICS * synthetic.WORDS_A_TOPIC
    rows, topics = centred_rows(embedding.vectors[topical]), embedding.ids[topical] // 30
    cosines = rows @ rows.T - 2 * np.eye(len(rows))
    return np.mean(topics[cosines.argmax(axis=1)] == topics)


@pytest.fixture(scope="module")
def text():
    documents = synthetic.documents(60_000, 1)
    return [chunk(documents[:250]), chunk(documents[250:])]


def test_learns_what_gensim_learns(text):
    ours, theirs = train(simd_engine, text), train(gensim_engine, text)
    assert ours.ids.tolist() == theirs.ids.tolist()
    assert topic_accuracy(ours) > 0.95
    grams = [
        centred_rows(model.vectors) @ centred_rows(model.vectors).T for model in (ours, theirs)
    ]
    assert np.corrcoef(grams[0].ravel(), grams[1].ravel())[0, 1] > 0.9


@njit(fastmath=True)
def plain_skipgram(documents, keep, noise, epochs):
    """The same algorithm in ordinary loops: a window's steps all see the outputs as they were."""
    np.random.seed(0)
    inner, outer = (np.random.rand(len(keep), 50) * 2 - 1) / 50, np.zeros((len(keep), 50))
    for step in range(epochs * len(documents)):
        rate = 0.025 - 0.0249 * step / (epochs * len(documents))
        kept = [word for word in documents[step % len(documents)] if np.random.rand() < keep[word]]
        for at, centre in enumerate(kept):
            targets = np.searchsorted(noise, np.random.rand(4))
            targets[0] = centre
            before, reach = outer[targets], np.random.randint(1, 6)
            for word in kept[max(at - reach, 0) : at] + kept[at + 1 : at + reach + 1]:
                vector = inner[word].copy()
                for k, target in enumerate(targets):
                    if k == 0 or target != centre:
                        gradient = rate * ((k == 0) - 1 / (1 + np.exp(-vector @ before[k])))
                        for x in range(50):
                            inner[word, x] += gradient * before[k, x]
                            outer[target, x] += gradient * vector[x]
    return inner


def test_vectors_grow_as_in_a_plain_implementation(text):
    """Their length answers to the rate, its decay, the window and the sampling all at once."""
    documents = np.array(synthetic.documents(60_000, 1))
    counts = np.bincount(documents.ravel())
    keep, noise = np.sqrt(60 / counts) + 60 / counts, np.cumsum(counts**0.75)
    plain = plain_skipgram(documents, keep, noise / noise[-1], 10)
    ours = train(simd_engine, text).vectors
    lengths = [np.linalg.norm(vectors, axis=1).mean() for vectors in (ours, plain)]
    assert lengths[0] == pytest.approx(lengths[1], rel=0.02)


def test_one_thread_repeats_bit_for_bit_and_the_seed_matters(text):
    first, again, other = (train(simd_engine, text, seed=seed).vectors for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_threads_learn_too(text):
    assert topic_accuracy(train(simd_engine, text, threads=3)) > 0.95


@ENGINES
def test_text_past_ten_thousand_tokens_is_trained(engine):
    filler = np.resize(np.arange(600, 608), 12_000)
    whole = np.concatenate([filler, *synthetic.documents(60_000, 2)])
    assert topic_accuracy(train(engine, [chunk([whole])], sample=0)) > 0.9


@ENGINES
def test_a_read_error_is_raised(engine, text):
    def failing():
        yield text[0]
        raise OSError("the disk went away")

    with pytest.raises(OSError, match="went away"):
        engine.train(failing, count(lambda: text, len(synthetic.WORDS)), Training(epochs=3))


def test_no_window_crosses_passages():
    """Passages of one token give no pairs, so more epochs change nothing."""
    text = [chunk([[token % 50] for token in range(1000)])]
    once, often = (train(simd_engine, text, epochs=epochs).vectors for epochs in (1, 5))
    assert np.array_equal(once, often)
