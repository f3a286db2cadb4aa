"""Unicode's properties that Python's own tables lack, from the package `regex`."""

import numpy as np
import regex

#: Later planes have no letters, digits or emoji.
_LAST = 0x33500


def points_of(characters: str) -> np.ndarray:
    r"""The code points in a class of characters, which may use set operations.

    >>> points_of(r"[\p{Nd}&&\p{ASCII}]").tolist() == list(b"0123456789")
    True
    """
    every = np.arange(_LAST, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    runs = regex.finditer(f"(?V1){characters}+", every)
    return np.concatenate([np.arange(*run.span()) for run in runs])
