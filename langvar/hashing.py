"""Hashes that are the same in every process and on every machine."""

import hashlib
from typing import Any

import msgspec
import numpy as np

#: What SplitMix64 adds to its state for each number that it draws.
STEP = np.uint64(0x9E3779B97F4A7C15)


def digest(*things: object) -> str:
    """A short name for JSON-like values, such as the settings that an output depends on."""
    encoded = msgspec.json.encode(things, order="deterministic")
    return hashlib.blake2b(encoded, digest_size=10).hexdigest()


def seed_of(*things: object) -> int:
    """A 63-bit seed drawn from JSON-like values."""
    return int(digest(*things)[:16], 16) >> 1


def rekey(keys: np.ndarray, salt: np.ndarray | int) -> np.ndarray:
    """New uniform 64-bit keys from old ones and a number."""
    steps = np.atleast_1d(np.asarray(salt, dtype=np.uint64)) + np.uint64(1)
    return scramble(keys + steps * STEP)


def scramble(mixed: Any) -> Any:
    """The SplitMix64 finalizer, for an array of uint64, or for one in compiled code."""
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))
