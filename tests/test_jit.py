import subprocess
import sys

HELPER = "from langvar.jit import inline\n@inline\ndef value(): return {}\n"
LOOP = """
import sys
from helper import value
from langvar.jit import kernel
@kernel
def loop(): return value()
print(loop(), sum(loop.stats.cache_hits.values()), "numba.np.linalg" in sys.modules)
"""


def test_the_cache_is_used_until_a_file_beside_the_kernel_changes(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)

    def value_and_hits(value):
        (tmp_path / "helper.py").write_text(HELPER.format(value))
        command = [sys.executable, "-B", tmp_path / "loop.py"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    # Only compiling imports all of Numba.
    expected = [["1", "0", "True"], ["1", "1", "False"], ["2", "0", "True"]]
    assert [value_and_hits(value) for value in (1, 1, 2)] == expected
