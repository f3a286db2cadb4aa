import shutil
import subprocess
import sys
from pathlib import Path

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
