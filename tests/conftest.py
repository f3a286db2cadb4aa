import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a whole file, or a whole folder whose tests share servers or browsers."""
    for item in items:
        is_shared = item.path.parent.name in ("operations", "report")
        group = item.path.parent.name if is_shared else f"{item.path.parent.name}.{item.path.stem}"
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
