"""The localized model: its speed beside gensim, the paper's terms, and planted changes.

python -m benchmarks.fields DATA
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

import langvar
from benchmarks.timing import print_machine, row
from benchmarks.training import quality, train_gensim, train_ours
from benchmarks.validation import planting
from benchmarks.validation.corpus import Corpus, load, random_parts, running, size
from benchmarks.validation.statistics import auc
from langvar.embed.settings import Training
from langvar.read.source import Source
from langvar.tokens.tokenizer import tokenize

# Zhou et al., Tables I and II.
VARIED = "alignment relations translation mapping embedding embed pattern feature grid semantic"
STEADY = "linux cryptography multicore imaging intel multiprocess wireless hardware telecom server"
SETTINGS = {"vector_size": 100, "window": 24, "min_count": 5, "negative": 5, "epochs": 5}
METHODS = {
    "separate-cbow": ["jaccard_distance"],
    "geodist": ["cosine_distance"],
    "localized": ["cosine_distance", "jaccard_distance"],
}


def inputs(data: Path) -> list[str]:
    files = [data / f"arxiv/cs.{name}.jsonl.zst" for name in ("CL", "DB", "AR", "NI", "DC")]
    return [str(path) for path in (data / "cvf", *files)]


def paper_terms(data: Path, engine: str) -> list[str]:
    """Prints how well the paper's varied terms rank above its steady ones. Gives all terms."""
    with tempfile.TemporaryDirectory() as out:
        job = {"by": "category", "preset": "fields", "train.engine": engine}
        result = langvar.run(inputs(data), out=out, **job)
        distances = result.terms.set_index("term")["jaccard_distance"]
        terms = result.term_slices["term"].unique().tolist()
    varied, steady = (distances.reindex(own.split()).dropna() for own in (VARIED, STEADY))
    separated = auc(varied, steady)
    print(f"{engine}: AUC {separated:.3f} for {len(varied)} varied and {len(steady)} steady terms")
    return terms


def speed(corpus: Corpus, terms: list[str]) -> None:
    """Both train on the same shuffled documents, in which each term is tagged with its slice."""
    words, is_term = np.array(corpus.words, object), np.isin(corpus.words, terms)
    lines = []
    for name, documents in corpus.slices.items():
        tagged = np.where(is_term, words + f"@{name}", words)
        lines += [" ".join(tagged[document]) for document in documents]
    lines = [lines[number] for number in np.random.default_rng(0).permutation(len(lines))]
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        file = Path(scratch, "corpus")
        file.write_text("\n".join(lines))
        theirs, their_vectors = train_gensim(file, sg=0, **SETTINGS)
        tokens = tokenize(pa.array(lines, pa.large_string()), "whitespace")
        ours, our_vectors = train_ours(tokens, Training(model="cbow", **SETTINGS))
    scores = zip(quality(our_vectors), quality(their_vectors), strict=True)
    row("langvar", "gensim", "Ratio", "WordSim-353", "SimLex-999")
    times = f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}x"
    row(*times, *(f"{a:.3f} / {b:.3f}" for a, b in scores))


def planted_scores(corpus: Corpus, seed: int, tokens: int, words: int = 100) -> pd.DataFrame:
    """Five random slices. In one, words change by 0, 20, 40, 60 or 80% of their uses."""
    random = np.random.default_rng(seed)
    parts = random_parts(corpus.documents, [tokens] * 5, random)
    chosen = planting.choose(parts, random, words)
    strengths = np.resize(np.arange(5) / 5, words)
    plan = planting.Plan(chosen.targets, chosen.donors, strengths, chosen.rarer[:0])
    parts[-1] = planting.plant(parts[-1], plan, random)
    slices = {f"part{number}": part for number, part in enumerate(parts)}
    gold = {corpus.words[word]: value for word, value in zip(plan.targets, strengths, strict=True)}

    with running(corpus.words, slices, seed=seed) as result:
        scores = {"skipgram with controls": result.evaluate(gold, measures="score")}
    for model, measures in METHODS.items():
        job = {"preset": "fields", "train.model": model, "terms.words": list(gold), "seed": seed}
        if model == "geodist":  # Skip-gram's usual window, not CBOW's.
            job["train.window"] = 5
        with running(corpus.words, slices, **job) as result:
            scores[model] = result.evaluate(gold, measures=measures)
    return pd.concat(scores, names=["model", None]).reset_index("model")


def planted_table(corpus: Corpus, seeds: list[int]) -> None:
    tokens = min(size(corpus.documents) // 5, 1_000_000)
    scores = pd.concat(planted_scores(corpus, seed, tokens) for seed in seeds)
    table = scores.pivot_table("value", ["model", "measure"], "metric", sort=False)
    print(f"Planted data, five slices of {tokens:,} tokens, mean of {len(seeds)} seeds")
    print(table.round(3).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["speed", "planted"])
    parser.add_argument("--engine", default="simd", help="for the paper's terms")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    given = parser.parse_args()
    logging.getLogger("langvar").setLevel(logging.ERROR)
    print_machine()
    corpus = load(inputs(given.data), Source(by="category"))
    if given.only != "planted":
        speed(corpus, paper_terms(given.data, given.engine))
    if given.only != "speed":
        planted_table(corpus, given.seeds)


if __name__ == "__main__":
    main()
