import subprocess
import sys

HELPER = "from langvar.jit import inline\n@inline\ndef value(): return {}\n"
LOOP = """
from helper import value
from langvar.jit import kernel
@kernel
def loop(): return value()
print(loop(), sum(loop.stats.cache_hits.values()))
"""


def test_the_cache_is_used_until_a_file_beside_the_kernel_changes(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)

    def value_and_hits(value):
        (tmp_path / "helper.py").write_text(HELPER.format(value))
        command = [sys.executable, "-B", tmp_path / "loop.py"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    assert [value_and_hits(value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
