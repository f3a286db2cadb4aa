"""Data and numbers as the page holds them."""

from typing import Any

import msgspec
import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import ArrayLike


def rounded(values: ArrayLike) -> list[float]:
    """To five significant digits, of which the page shows three. NaN is written as null."""
    return [float(f"{value:.5g}") for value in np.asarray(values, float).tolist()]


def columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    def listed(column: pd.Series) -> list[Any]:
        if column.dtype.kind == "f":
            return rounded(column)
        return column.astype(object).where(column.notna(), None).tolist()

    return {name: listed(column) for name, column in frame.items()}


def script_json(data: Any) -> Markup:
    r"""JSON that cannot end the element around it.

    >>> print(script_json({"name": "</script>", "q": float("nan")}))
    {"name":"\u003c/script>","q":null}
    """
    return Markup(msgspec.json.encode(data).decode().replace("<", "\\u003c"))


def size(data: Any) -> int:
    return len(script_json(data).encode())


def fitting(items: list[Any], room: int) -> list[Any]:
    """As many of the first items as fit in this many bytes."""
    return items[: np.searchsorted(np.cumsum([size(item) + 1 for item in items]), room)]


def number(value: float | None) -> str:
    """A count with its thousands marked, or a dash if the run has none."""
    return "–" if value is None or pd.isna(value) else f"{value:,.0f}"
