"""The manual's commands are ones that langvar takes, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from langvar.cli.commands import app
from langvar.cli.options import load_job

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def commands():
    for file in [*PAGES, *sorted(ROOT.glob("jobs/*.toml"))]:
        text = file.read_text()
        shown = text if file.suffix == ".toml" else "".join(text.split("```")[1::2])
        yield from re.findall(r"^[# ]*(?:\.venv/bin/)?langvar (.*)", shown, re.MULTILINE)


def test_commands_are_accepted(monkeypatch):
    monkeypatch.chdir(ROOT)
    known, jobs = typer.main.get_command(app).commands, 0
    for line in commands():
        name, *arguments = shlex.split(line, comments=True)
        given = known[name].make_context(name, arguments).params
        if name in ("run", "plan"):
            assert load_job(**given | {"out": "out"}).inputs
            jobs += 1
    assert jobs >= 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
