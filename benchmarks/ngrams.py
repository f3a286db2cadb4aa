"""Whether 5-grams counted from a text give the distances that the text itself does.

python -m benchmarks.ngrams DATA/ungdc
"""

import argparse
import gzip
import logging
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import spearmanr

import langvar
from benchmarks.validation.corpus import Documents, load, random_parts, running, size
from langvar.read.source import Source


def write_5grams(words: list[str], years: dict[int, Documents], folder: Path) -> Path:
    """Files in the layout of the 2012 edition, divided by first word as the real ones are."""
    folder.mkdir(parents=True, exist_ok=True)
    spelled = pa.array(words)
    for year, documents in years.items():
        windows = np.concatenate([sliding_window_view(d, 5) for d in documents if len(d) >= 5])
        for number in range(2):
            own = windows[windows[:, 0] % 2 == number]
            grams = pc.binary_join_element_wise(*(spelled.take(word) for word in own.T), " ")
            grams, counts = pc.value_counts(grams).flatten()
            lines = pc.binary_join_element_wise(
                grams, str(year), counts.cast("string"), "1\n", "\t"
            )
            with gzip.open(
                folder / f"googlebooks-eng-all-5gram-20120701-{number}.gz", "at", 1
            ) as file:
                file.writelines(lines.to_pylist())
    return folder


def agreement(words: list[str], decades: dict[str, Documents], folder: Path) -> dict[str, float]:
    """For each measure, Spearman's correlation over the pairs between text and 5-grams."""
    with running(words, decades, until="distances") as result:
        text = result.distances
    years = {int(name[:4]): documents for name, documents in decades.items()}
    inputs = write_5grams(words, years, folder / "5grams")
    grams = langvar.run(inputs=inputs, by="decade", out=folder / "out", until="distances").distances
    measures = "divergence", "anchor", "procrustes", "jsd"
    return {measure: spearmanr(text[measure], grams[measure]).statistic for measure in measures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--tokens", type=int, default=700_000, help="of text from each decade")
    given = parser.parse_args()
    logging.getLogger("langvar").setLevel(logging.ERROR)
    corpus, random = load(given.inputs, Source(by="decade")), np.random.default_rng(1)
    decades = {
        name: random_parts(documents, [given.tokens], random)[0]
        for name, documents in corpus.slices.items()
        if size(documents) >= given.tokens
    }
    with tempfile.TemporaryDirectory() as scratch:
        for measure, rho in agreement(corpus.words, decades, Path(scratch)).items():
            print(f"{measure}: Spearman {rho:.3f} over the pairs of {len(decades)} decades")


if __name__ == "__main__":
    main()
