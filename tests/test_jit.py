import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import langvar

LOOP = """
from langvar.jit import kernel
from langvar.second.helper import value
@kernel
def loop(): return value()
"""
HELPER = """
from langvar.jit import step
from langvar.third.constants import TENS
@step
def value(): return 10 * TENS + {}
"""
CALL = """
import sys
from langvar.first.loop import loop
print(loop(), sum(loop.stats.cache_hits.values()), "numba.np.linalg" in sys.modules)
"""


def test_the_cache_is_used_until_code_that_the_kernel_uses_changes_in_any_folder(tmp_path):
    package = tmp_path / "langvar"
    package.mkdir()
    for file in Path(langvar.__file__).parent.glob("*.py"):
        shutil.copy(file, package)

    def after_writing(name, source):
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text(source)
        command = [sys.executable, "-B", "-c", CALL]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.split()

    after_writing("third/constants.py", "TENS = 1")
    after_writing("second/helper.py", HELPER.format(1))
    # Only compiling imports all of Numba.
    assert after_writing("first/loop.py", LOOP) == ["11", "0", "True"]
    assert after_writing("second/unused.py", "") == ["11", "1", "False"]
    assert after_writing("second/helper.py", HELPER.format(2)) == ["12", "0", "True"]
    assert after_writing("third/constants.py", "TENS = 2") == ["22", "0", "True"]


HALVE = """
import resource, signal, sys
from langvar import jit
jit.code_version = lambda _: "outside"
@jit.kernel
def halve(number): return number / 2
if "full" in sys.argv:
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
print(halve(3), halve(5.0), sum(halve.stats.cache_hits.values()))
"""


@pytest.fixture
def halve(tmp_path):
    """Runs a kernel with two types of argument. Gives the results and cache hits, and warnings."""
    (tmp_path / "halve.py").write_text(HALVE)

    def run(*arguments):
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", tmp_path / "halve.py", *arguments]
        ended = subprocess.run(command, env=variables, capture_output=True, text=True)
        return ended.stdout.strip(), ended.stderr

    return run


def test_a_cache_that_cannot_be_written_is_named_once_and_stops_nothing(halve, tmp_path):
    assert halve() == ("1.5 2.5 0", "")
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()  # Neither read nor replaced, as if it were another user's.
    printed, warned = halve()
    assert printed == "1.5 2.5 0" and warned.count("NUMBA_CACHE_DIR") == 1
    assert str(tmp_path / "cache") in warned


def test_a_full_cache_stops_nothing(halve):
    printed, warned = halve("full")
    assert printed == "1.5 2.5 0" and "File too large" in warned


def test_a_cache_that_other_writers_spoiled_is_mended(halve, tmp_path):
    halve()
    first, second = sorted(tmp_path.rglob("*.nbc"))
    second.write_bytes(first.read_bytes())  # Both chose this name.
    assert halve() == ("1.5 2.5 1", "")
    for file in first, *tmp_path.rglob("*.nbi"):
        file.write_bytes(file.read_bytes()[:40])
        assert halve() == ("1.5 2.5 0", "")
    assert halve() == ("1.5 2.5 2", "")
