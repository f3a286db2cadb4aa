"""Numbers as sentences give them. The report's scripts write them the same way."""

from typing import Any

import numpy as np

from langvar.analyses.declarations import WordMeasure


def counted(answer: Any) -> str:
    """What a verdict takes to be independent: the `unit` of a run, a view or a study."""
    return f"counted by {answer.unit}"


def figure(value: float) -> str:
    """A distance between slices: three significant digits, and no exponent.

    >>> figure(3.171e-05), figure(1234.5), figure(-0.0), figure(0.5)
    ('0.0000317', '1,230', '0', '0.5')
    """
    text = np.format_float_positional(value + 0.0, 3, unique=False, fractional=False, trim="-")
    return f"{int(text):,}" if "." not in text and np.isfinite(value) else text


def fixed(value: float, digits: int = 2) -> str:
    """
    >>> fixed(-0.001), fixed(0.1249)
    ('0.00', '0.12')
    """
    return f"{value:z.{digits}f}"


def q_value(q: float) -> str:
    return "<0.001" if q < 0.001 else fixed(q, 3)


def in_sentence(title: str) -> str:
    """A measure's title, with a capital only if it starts with a person's name."""
    is_name = title.startswith(("Jaccard", "Jensen", "Procrustes"))
    return title if is_name else title[:1].lower() + title[1:]


def measured(measure: WordMeasure, value: float) -> str:
    return f"{in_sentence(measure.title)} {fixed(value, measure.digits)}"
