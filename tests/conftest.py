import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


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
