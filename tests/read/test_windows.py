"""Paths and output as Windows has them. A folder named `C:` stands for the drive."""

import glob
import io
import ntpath
import os
import sys
from functools import partial
from types import SimpleNamespace

import pandas as pd
import pytest

from langvar import filesystem
from langvar.cli.display import print_csv
from langvar.read.files import listing
from tests.read.reader import load, write

HOME = r"C:\Users\ann"


def back(path):
    return path.replace("/", "\\")


def on_disk(function, path, **keywords):
    return function(path.replace("\\", "/"), **keywords)


@pytest.fixture(autouse=True)
def windows(tmp_path, monkeypatch):
    """The system takes either slash, and answers with backslashes."""

    def absolute(path):
        return ntpath.normpath(ntpath.join(HOME, path))

    def walk(top, **keywords):
        for folder, inner, names in on_disk(os.walk, top, **keywords):
            yield back(folder), inner, names

    def match(pattern, **keywords):
        return map(back, on_disk(glob.glob, pattern, **keywords))

    asking = {
        name: partial(on_disk, getattr(os.path, name)) for name in ("exists", "isdir", "isfile")
    }
    paths = vars(ntpath) | asking | {"abspath": absolute, "realpath": absolute}
    system = SimpleNamespace(
        sep="\\", path=SimpleNamespace(**paths), walk=walk, stat=partial(on_disk, os.stat)
    )
    for module in filesystem, listing:
        monkeypatch.setattr(module, "os", system)
    monkeypatch.setattr(listing, "glob", SimpleNamespace(glob=match))
    monkeypatch.chdir(tmp_path)
    for name in "speeches/1905_a", "party=red/letters/1915_b", "out/1925_c":
        write(tmp_path / f"C:/Users/ann/thesis2024/{name}.txt", "words")


@pytest.mark.parametrize("given", ["thesis2024", ".\\thesis2024\\", rf"{HOME}\thesis2024\**\*.txt"])
@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("decade", {"1900s", "1910s"}),
        ("folder", {"speeches", "letters"}),
        ("file", {"1905_a", "1915_b"}),
        ("party", {"red"}),
    ],
)
def test_paths_give_their_slices_and_the_runs_folder_is_no_input(given, by, expected):
    assert {name for name, _ in load(given, by, skip=r"thesis2024\out").rows} == expected


def test_csv_is_utf8_with_one_return_a_line(monkeypatch):
    redirected = io.TextIOWrapper(io.BytesIO(), "cp1252", "backslashreplace", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", redirected)
    print_csv(pd.DataFrame({"word": ["мир"]}))
    redirected.flush()
    assert redirected.buffer.getvalue().decode() == "word\r\nмир\r\n"
