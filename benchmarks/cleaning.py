"""What cleaning and tokenizing cost on hostile text, and whether that grows with its length.

python -m benchmarks.cleaning
"""

import time

from benchmarks.timing import print_machine, row
from langvar import columns
from langvar.read.cleaning import web
from langvar.tokens.settings import Tokenizer
from langvar.tokens.tokenizer import tokenize

HOSTILE = [
    *"<&[\\>_'\"-¬\x1b",
    *(
        "<a ",
        '<a b="',
        "<!--",
        "<script>",
        "&amp;",
        "&#1",
        "](",
        "](a",
        "![gif](",
        "http://(",
        "a.",
    ),
    *("a.co/", "\x1b]", "\\n", "[removed]", "[removed by user ", "ab-\ncd ", "a- ", "l'", "Ã©"),
    *("#", "#1", "@a.", "u/", "1,", "ab.", "😂\u200d", "经济", "ｶﾞ", "ก"),
]


def main() -> None:
    def nanoseconds_a_byte(unit: str, size: int) -> float:
        text, best = columns.strings([unit * (size // len(unit.encode()))]), float("inf")
        for _ in range(2):
            started = time.process_time()
            tokenize(web.clean(text, quotes=True).text, Tokenizer(language="fr"))
            best = min(best, time.process_time() - started)
        return best / size * 1e9

    print_machine()
    row("One document that repeats", "ns a byte at 250 kB", "At 2 MB", "Ratio")
    for unit in HOSTILE:
        small, large = (nanoseconds_a_byte(unit, size) for size in (250_000, 2_000_000))
        row(f"`{unit!r}`", f"{small:.0f}", f"{large:.0f}", f"{large / small:.1f}")


if __name__ == "__main__":
    main()
