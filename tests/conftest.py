import gc
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
# Every full collection walks the objects of all the libraries that the tests import.
gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a whole file, or a whole folder whose tests share servers or browsers."""
    for item in items:
        folder = item.path.parent.name
        group = folder if folder in ("operations", "report") else f"{folder}.{item.path.stem}"
        if item.path.stem in (
            "test_damaged_runs",
            "test_open_results",
            "test_slips",
            "test_resume",
        ):
            group = "operations without servers"  # With the others, one worker would finish last.
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="module")
def no_report():
    """For tests that never open the page, which takes a third of a small run's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("langvar.report.page.render", lambda *_: "")
        yield


@pytest.fixture
def command(monkeypatch, capsys):
    """Run the command line in this process. Gives the exit status, the output and the messages."""
    from langvar.cli import main

    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)  # `main` replaces it.

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["langvar", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *capsys.readouterr())

    return call
