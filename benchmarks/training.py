"""Skip-gram on one core beside gensim's `corpus_file` mode, on Debian's dict-gcide.

python -m benchmarks.training /usr/share/dictd/gcide.dict.dz
"""

import argparse
import gzip
import os
import re
import tempfile
import time
import timeit
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath
from threadpoolctl import threadpool_limits

from benchmarks.timing import langvar_run, print_machine, row
from langvar.embed import simd_engine
from langvar.embed.sampling import thinning_table
from langvar.embed.settings import Training
from langvar.embed.text import Chunk, frequent
from langvar.tokens.tokenizer import Tokens, tokenize

WORDS, LINE = 4_000_000, 1000
SETTINGS = {"window": 5, "min_count": 3, "negative": 3, "epochs": 5, "seed": 1}


def dictionary_lines(file: Path) -> list[str]:
    """The first 4M words without pronunciations and sources, in lines that are shuffled."""
    text = re.sub(r"\[.*?\]|\\.*?\\", " ", gzip.decompress(file.read_bytes()).decode("latin-1"))
    words = re.findall("[a-z]+", text.lower())[:WORDS]
    starts = np.random.default_rng(0).permutation(np.arange(0, len(words), LINE))
    return [" ".join(words[start : start + LINE]) for start in starts]


def quality(vectors: KeyedVectors) -> list[float]:
    files = datapath("wordsim353.tsv"), datapath("simlex999.txt")
    return [vectors.evaluate_word_pairs(file)[1].statistic for file in files]


def train_gensim(file: Path, **settings: int) -> tuple[float, KeyedVectors]:
    """The time leaves out building the vocabulary."""
    model = Word2Vec(workers=1, **settings)
    model.build_vocab(corpus_file=str(file))
    started = time.perf_counter()
    model.train(corpus_file=str(file), total_words=model.corpus_total_words, epochs=model.epochs)
    return time.perf_counter() - started, model.wv


def train_fasttext(file: Path, size: int) -> tuple[float, KeyedVectors]:
    """Without subwords. The time includes its one pass for the vocabulary.

    With under ten threads it leaves part of its matrix uninitialized, so ten share the one core.
    """
    import fasttext

    names = {"window": "ws", "min_count": "minCount", "negative": "neg", "epochs": "epoch"}
    settings = {theirs: SETTINGS[ours] for ours, theirs in names.items()}
    started = time.perf_counter()
    model = fasttext.train_unsupervised(
        str(file), dim=size, maxn=0, bucket=0, t=1e-3, lr=0.025, thread=10, verbose=0, **settings
    )
    seconds = time.perf_counter() - started
    vectors = KeyedVectors(size)
    vectors.add_vectors(model.words, model.get_input_matrix())
    return seconds, vectors


def operations(tokens: Tokens, settings: Training) -> float:
    """Floating-point operations: three products for each context word and target, unpadded."""
    counts = np.bincount(tokens.ids)
    chances = thinning_table(counts, frequent(counts, settings.min_count), settings.sample)[:, 0]
    pairs = counts @ (chances / 2**31) * (settings.window + 1) * (settings.negative + 1)
    return 6 * settings.vector_size * pairs * settings.epochs


def sgemm_rate(size: int = 3000) -> float:
    """Operations a second in a large float32 product, at the best of three."""
    first, second = np.random.default_rng(0).random((2, size, size), np.float32)
    return 2 * size**3 / min(timeit.repeat(lambda: first @ second, number=1, repeat=3))


def train_ours(tokens: Tokens, settings: Training) -> tuple[float, KeyedVectors]:
    """The time leaves out compiling, which the whole run below includes."""
    bounds = [
        tokens.offsets[a : b + 1] for a, b in pairwise(range(0, len(tokens.offsets) + 999, 1000))
    ]
    chunks = [Chunk(tokens.ids[own[0] : own[-1]], own - own[0]) for own in bounds]
    counts = np.bincount(tokens.ids)
    simd_engine.train(lambda: [Chunk(tokens.ids, tokens.offsets[:2])], counts, settings)
    started = time.perf_counter()
    embedding = simd_engine.train(lambda: chunks, counts, settings)
    seconds = time.perf_counter() - started
    vectors = KeyedVectors(settings.vector_size)
    vectors.add_vectors(tokens.words.take(embedding.ids).to_pylist(), embedding.vectors)
    return seconds, vectors


def whole_run(lines: list[str], folder: Path) -> float:
    """Two slices that have the same words between them, from text files to the report."""
    for name, own in (("a", lines[::2]), ("b", lines[1::2])):
        (folder / f"{name}.txt").write_text("\n".join(own))
    inputs = folder / "a.txt", folder / "b.txt"
    flags = "--by", "file", "--preset", "arxiv", "--out", folder / "out"
    return langvar_run(*inputs, *flags, cold=True).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gcide", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50, 100, 300])
    parser.add_argument(
        "--fasttext", type=int, nargs="+", default=[], help="sizes at which to run that package too"
    )
    given = parser.parse_args()
    print_machine()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    lines = dictionary_lines(given.gcide)
    tokens = tokenize(pa.array(lines, pa.large_string()))
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        file = Path(scratch, "corpus")
        file.write_text("\n".join(lines))
        peak = sgemm_rate()
        print(f"sgemm: {peak / 1e9:.0f} GFLOPS")
        row("Dimensions", "Trainer", "Time", "Ratio to ours", "WordSim-353", "SimLex-999")
        for size in given.sizes:
            settings = Training(vector_size=size, **SETTINGS)
            runs = {
                "langvar": train_ours(tokens, settings),
                "gensim": train_gensim(file, sg=1, vector_size=size, **SETTINGS),
            }
            if size in given.fasttext:
                runs["fastText"] = train_fasttext(file, size)
            ours = runs["langvar"][0]
            for name, (seconds, vectors) in runs.items():
                scores = (f"{score:.3f}" for score in quality(vectors))
                row(size, name, f"{seconds:.1f} s", f"{seconds / ours:.1f}x", *scores)
            print(f"Our share of sgemm: {operations(tokens, settings) / ours / peak:.0%}")
            if size == 50:
                whole = whole_run(lines, Path(scratch))
                print(f"A whole run: {whole:.1f} s, {runs['gensim'][0] / whole:.1f}x gensim's")


if __name__ == "__main__":
    main()
