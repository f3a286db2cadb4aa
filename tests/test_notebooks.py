from itertools import cycle
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests import synthetic

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def write_speeches(file):
    """Stands in for the UN corpus, which one notebook asks its reader to fetch."""
    west = ["AUS", "BEL", "CAN", "DEU", "DNK", "ESP", "FRA", "GBR", "ITA", "NLD", "NOR", "USA"]
    countries = cycle([*west, *(f"X{number}" for number in range(17))])
    rows = synthetic.records((1975, 2015), tokens=15_000)
    for row in rows:
        row.update(country=next(countries), text=row["text"].replace(" the ", " human rights "))
    synthetic.write_jsonl(file, rows)


def write_congress(file):
    """Stands in for the Spanish Congress, likewise."""
    speakers = cycle(range(44))
    rows = synthetic.records((2020, 2021), tokens=15_000)
    for row, speaker in zip(rows, speakers, strict=False):
        party, text = ("PSOE", "UP", "PP", "Vox")[speaker % 4], row["text"]
        row.update(speaker=f"s{speaker}", party=party, text=text.replace(" the ", " clase media "))
    synthetic.write_jsonl(file, rows)


@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.stem)
def test_notebook_runs_and_shows_its_tables_and_figures(file, tmp_path):
    write_speeches(tmp_path / "ungdc/speeches.jsonl")
    write_congress(tmp_path / "parlamint/speeches.jsonl")
    notebook = nbformat.read(file, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    shown = [{kind for output in cell.outputs for kind in output.get("data", ())} for cell in cells]
    assert any("text/html" in kinds for kinds in shown)
    for cell, kinds in zip(cells, shown, strict=True):
        assert ("image/png" in kinds) == (".plot" in cell.source)
