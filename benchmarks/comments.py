"""Reddit dumps of any size, in the 2015 layout, from real text.

A comment joins two random sentences of real comments with their Markdown, so few are duplicates.
One in twenty gains a word of its own, so that the vocabulary keeps growing as a real one does.
"""

import bz2
import json
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from backports import zstd

LINE = (
    '{"score_hidden":false,"name":"t1_c%06x","link_id":"t3_%06x","body":"%s %s%s","downs":0,'
    '"created_utc":"%d","score":%d,"author":"user_%d","distinguished":null,"id":"c%06x",'
    '"archived":false,"parent_id":"t1_c%06x","subreddit":"sub%d","author_flair_css_class":null,'
    '"author_flair_text":null,"gilded":0,"retrieved_on":1425124282,"ups":%d,"controversiality":0,'
    '"subreddit_id":"t5_%05x","edited":false}\n'
)
_BLOCK = 125_000


def real_sentences(data: Path) -> list[str]:
    """The sentences of the politics extract, as they are written inside JSON."""
    with zstd.open(data / "pushshift/RC_politics-extract.zst", "rt", encoding="utf-8") as file:
        bodies = [json.loads(line)["body"] for line in file]
    sentences = (sentence for body in bodies for sentence in re.split(r"(?<=[.!?]) ", body))
    return [json.dumps(sentence)[1:-1] for sentence in sentences if 0 < len(sentence) < 300]


def _block(
    sentences: list[str], count: int, subreddits: int, seed: int, compress: Callable, start: int
) -> bytes:
    random, sizes = np.random.default_rng([seed, start]), 1 / np.arange(1, subreddits + 1)
    size = min(_BLOCK, count - start)
    draws = zip(
        range(start, start + size),
        random.integers(len(sentences), size=(size, 2)).tolist(),
        random.choice(subreddits, size, p=sizes / sizes.sum()).tolist(),
        random.integers(1 << 24, size=size).tolist(),
        strict=True,
    )
    text = "".join(
        LINE
        % (n, any_, sentences[a], sentences[b], "" if n % 20 else f" w{any_:x}",
           1420070400 + n // 20, any_ % 30, any_ % 999_983, n, any_, sub, any_ % 30, sub)
        for n, (a, b), sub, any_ in draws
    )  # fmt: skip
    return compress(text.encode())


def write_dump(
    file: Path, sentences: list[str], count: int, subreddits: int, seed: int = 0
) -> Path:
    """The file's suffix picks the compression: `.zst` or `.bz2`."""
    file.parent.mkdir(parents=True, exist_ok=True)
    compress = (bz2 if file.suffix == ".bz2" else zstd).compress
    block = partial(_block, sentences, count, subreddits, seed, compress)
    with ProcessPoolExecutor() as pool, file.open("wb") as stream:
        stream.writelines(pool.map(block, range(0, count, _BLOCK)))
    return file
