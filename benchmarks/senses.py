"""What senses, the contextual model, phrases and partisanship cost, each beside a peer.

python -m benchmarks.senses DATA [--only words|model|phrases|memory]
"""

import argparse
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import langvar
from benchmarks.study import median_seconds
from benchmarks.timing import print_machine, row, timed
from benchmarks.validation.defaults import records
from benchmarks.validation.views import run_of

T = TypeVar("T")
_LINES = 96


def processor_seconds(work: Callable[[], T]) -> tuple[float, T]:
    started, found = time.process_time(), work()
    return time.process_time() - started, found


def words(data: Path) -> None:
    result = run_of(data, "UN", "decade")
    row("Word", "Its study", "Its senses", "Ratio")
    for word in "floor", "climate", "freedom":
        study = result.study(word)
        studying = median_seconds(lambda word=word: result.study(word).pairs)
        finding = median_seconds(lambda study=study: study.senses().shares)
        row(word, f"{studying:.2f} s", f"{finding:.2f} s", f"{finding / studying:.1f}x")


def model(data: Path) -> None:
    """On one core. The plain loop reads each line alone, through the whole model."""
    import torch
    import transformers

    from langvar.embed import DEFAULT_MODEL, transformer

    torch.set_num_threads(1)
    rows = run_of(data, "UN", "decade").study("climate").concordance(limit=_LINES)[-_LINES:]
    lines = list(zip(rows["left"] + " ", rows["match"], " " + rows["right"], strict=True))
    files = transformer.model_files(DEFAULT_MODEL)
    whole = transformers.AutoModel.from_pretrained(DEFAULT_MODEL)
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_MODEL)

    def plain(lines: list[tuple[str, str, str]]) -> None:
        with torch.inference_mode():
            for line in lines:
                whole(**tokenizer("".join(line), return_tensors="pt"), output_hidden_states=True)

    for name, read in ("langvar", partial(transformer.use_vectors, files)), ("A plain loop", plain):
        read(lines[:2])
        row(name, f"{len(lines) / processor_seconds(partial(read, lines))[0]:.1f} uses a second")


def phrases(data: Path) -> None:
    """gensim gets the sentences already split into tokens, and makes one pass, for pairs."""
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    from langvar.analyses.phrases.search import find_phrases
    from langvar.store.stored_run import StoredRun
    from langvar.uses.corpus import Corpus

    corpus = Corpus(StoredRun.at(run_of(data, "UN", "decade").location))
    texts, least = list(corpus.texts.values()), 63
    search = partial(find_phrases, corpus.map, corpus.run.catalog.tokenizer, texts, least)
    search()
    ours, found = processor_seconds(search)
    sentences = [
        part.split()
        for text in records(data, "ungdc/*")["text"]
        for part in re.split(r"[^\w\s']+", text.lower().replace("-", " "))
    ]
    settings = {"threshold": 0.35, "scoring": "npmi", "connector_words": ENGLISH_CONNECTOR_WORDS}
    theirs, scores = processor_seconds(
        lambda: Phrases(sentences, min_count=least, **settings).export_phrases()
    )
    row("Processor seconds", f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.0f}x")
    names = found.with_totals().sort_by([("count", "descending")])["parts"].to_pylist()
    names = ["_".join(tokens) for tokens in names]
    row("Phrases: ours, gensim's, both", len(names), len(scores), len(scores.keys() & names))
    row("Of our 500 commonest, gensim has", len(scores.keys() & names[:500]))


def memory(data: Path) -> None:
    """The Spanish Congress, against ten copies of it."""
    row("Tokens", "GB for phrases", "GB for partisanship", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        for copy in range(10):
            shutil.copytree(data / "parlamint", Path(folder, "in", str(copy)))
        for inputs in data / "parlamint", Path(folder, "in"):
            out, settings = Path(folder, inputs.name + "-run"), {"tokens.duplicates": "keep"}
            result = langvar.run(
                inputs, by="party", unit="speaker", until="tokens", out=out, **settings
            )
            found = timed("-m", "langvar", "keyness", out, "PSOE", "rest", "--phrases", cores=2)
            gap = timed("-m", "langvar", "partisanship", out, "PSOE", "rest", cores=2)
            sizes = f"{found.peak_gb:.2f}", f"{gap.peak_gb:.2f}", f"{gap.seconds:.0f}"
            row(f"{result.slices['tokens'].sum():,}", *sizes)


def main() -> None:
    parts = {part.__name__: part for part in (words, model, phrases, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    given = parser.parse_args()
    print_machine()
    for name in given.only:
        parts[name](given.data)


if __name__ == "__main__":
    main()
