"""Data and numbers as the page holds them."""

import base64
import zlib
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import ArrayLike

#: One more than a saved table has.
_DIGITS = 6
#: Higher levels take three times as long, and save 4% of the bytes.
_LEVEL = 4


def rounded(values: ArrayLike) -> list[float]:
    """To six significant digits, in a way that the page can round again. NaN is written as null.

    As in `decimal.ROUND_05UP`, a value that lost digits never ends in 0 or 5. So it stays on its
    own side of every tie, and of a threshold such as q = 0.1.

    >>> rounded([0.12499999, 0.10000004, 0.125, -2 / 3, 0])
    [0.124999, 0.100001, 0.125, -0.666666, 0.0]
    """
    values = np.asarray(values, float)
    size = np.where(np.isfinite(values) & (np.abs(values) > 1e-290), np.abs(values), np.nan)
    scale = 10 ** np.maximum(_DIGITS - 1 - np.floor(np.log10(size)), 0)
    digits = np.floor(size * scale)
    digits += (digits % 5 == 0) & (digits < size * scale)
    return np.where(np.isnan(size), values, np.sign(values) * digits / scale).tolist()


def columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    def listed(column: pd.Series) -> list[Any]:
        if column.dtype.kind == "f":
            return rounded(column)
        if not column.hasnans:
            return column.tolist()
        return column.astype(object).where(column.notna(), None).tolist()

    return {name: listed(column) for name, column in frame.items()}


def script_json(data: Any) -> Markup:
    r"""JSON that cannot end the element around it.

    >>> print(script_json({"name": "</script>", "q": float("nan")}))
    {"name":"\u003c/script>","q":null}
    """
    return Markup(msgspec.json.encode(data).decode().replace("<", "\\u003c"))


def packed(data: Any) -> str:
    """Compressed JSON in Base64, which the page unpacks when it needs it."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(data), _LEVEL)).decode()


def number(value: float | None) -> str:
    """A count with its thousands marked, or a dash if the run has none."""
    return "–" if value is None or pd.isna(value) else f"{value:,.0f}"
