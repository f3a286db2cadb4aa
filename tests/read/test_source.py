import subprocess
import sys

import pytest

from langvar.errors import LangvarError
from langvar.read import detection
from langvar.read.source import FORMATS
from tests.read.reader import lines, numbered, source, write


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"format": "redit"}, "Did you mean 'reddit'"),
        ({"encoding": "klingon"}, "read.encoding"),
        ({"encoding": "base64"}, "read.encoding"),
        ({"separator": "::"}, "read.separator"),
        ({"time_format": "dayfirst"}, "Did you mean 'day-first'"),
        ({"time_format": "%d/%m"}, "with a year"),
        ({"span": 0}, "slices.span"),
        ({"span": "3w"}, "slices.span"),
        ({"span": 5, "edges": (1, 2)}, "not both"),
        ({"edges": (1990,)}, "two or more"),
        ({"edges": (1990, "1989-12")}, "rising"),
        ({"edges": (1990, "1999-02-30")}, "1999-02-30"),
    ],
)
def test_bad_settings_are_refused(keys, message):
    with pytest.raises(LangvarError, match=message):
        source("time", **keys)


def test_every_format_that_is_offered_has_a_reader():
    assert {format.name for format in detection._ALL} == set(FORMATS)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_imports_stay_light(tmp_path, form):
    content = lines([*numbered(5)[0], {"text": "no slice"}])
    path = write(tmp_path / f"a.{form}", "kind,text\n" + "a,b\n" * 5 if form == "csv" else content)
    heavy = {"pandas", "gensim", "dask", "chardet"}
    script = f"""
import sys
from langvar.read.source import Source, check
check(job := Source(by="kind"))
print(*sorted({{"numpy", "pyarrow", "fsspec"}} & set(sys.modules)), end="|")
from langvar.read import batch, discovery, reading
[input_group], _ = discovery.discover([{str(path)!r}], job, "")
[documents] = reading.read(input_group, job, batch.Tally())
print(len(documents.text), *{heavy!r} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "|5\n"
