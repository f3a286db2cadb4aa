"""A stage's version follows what its code does."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from langvar import behaviour, code_version

SOURCE = """
import math
from dataclasses import dataclass
from msgspec import Struct
from a import b, c

class Stored(Struct):
    sizes: list[int]

@dataclass
class Held:
    first: int
    second: str = ""

def area(radius, *, unit="m"):
    scale = b or c
    if radius:
        scale += 1
        scale *= 2
    return {**unit, None: f"{math.pi * radius:>{scale}} {unit!r}"}, 0
"""
SAME = [
    ("import math", '"""Areas."""\n# A comment.\nimport math'),
    ("    scale = b", '    """The area."""\n\n    scale: float\n    scale: int = b'),
    ('def area(radius, *, unit="m")', "def area(\n radius: float, *, unit: str = 'm',\n) -> tuple"),
    ("def area(radius", "from typing import Any\ndef area(radius: Any"),
    ("from a import b, c", "from a import c\nfrom a import (b)"),
    ("first: int", "first: int | None"),
    ("b or c", "(\n b  # Why.\n or c\n)"),
]
DIFFERENT = [
    ("b or c", "c or b"),
    ("from a import", "from other import"),
    ("b, c", "b as c, c as b"),
    ('"m"', '"m "'),
    ("*, ", ""),
    ("        scale *= 2", "    scale *= 2"),
    ("}, 0", "}, False"),
    ("}, 0", "}, 0.0"),
    ("{**unit, None:", "{None: unit, None:"),
    ("!r", ""),
    ("list[int]", "tuple[int, ...]"),
    ("    first: int\n", ""),
    ("first: int", "first: ClassVar[int]"),
    ('second: str = ""', "second: str"),
    ('second: str = ""', 'second = ""'),
]


@pytest.mark.parametrize(("old", "new"), SAME + DIFFERENT)
def test_only_a_change_of_code_counts(old, new):
    assert old in SOURCE
    is_same = behaviour.behaviour(SOURCE.replace(old, new)) == behaviour.behaviour(SOURCE)
    assert is_same == ((old, new) in SAME)


def test_it_is_the_same_on_every_version_of_python():
    """This hash was seen on 3.11, 3.12 and 3.13. It changes with SOURCE and with `behaviour`."""
    assert code_version._hash(behaviour.behaviour(SOURCE)) == "e2930d5a6b211ac8d793"


def test_an_edit_is_seen_through_the_cache(tmp_path):
    copy = tmp_path / "langvar"
    shutil.copytree(Path(behaviour.__file__).parent, copy, ignore=lambda *_: ["__pycache__"])
    script = "from langvar.code_version import *; print(code_version('langvar.read.formats.text'))"

    def version_after(addition):
        with (copy / "read/fields.py").open("a") as file:
            file.write(addition)
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)

    first = version_after("")
    for cached in copy.rglob("text.*.behaviour"):
        cached.write_text(cached.read_text()[:-3])
    assert version_after("# A comment.\n") == first != version_after("TEXT = ()\n")
