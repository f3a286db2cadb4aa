"""Tables that lie beside a corpus, and tables that take their date from their names."""

import pandas as pd
import pytest

from langvar.errors import LangvarError
from tests.read.reader import lines, load, write

SAVED = {
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "feather": lambda frame, path: frame.to_feather(path),
    "xlsx": lambda frame, path: frame.to_excel(path, engine="xlsxwriter"),
}
CHAMBERS = ["Lower house", "Upper house"] * 3


@pytest.mark.parametrize("form", SAVED)
def test_a_column_of_labels_named_body_is_not_the_text(tmp_path, form):
    write(tmp_path / "speeches.csv", "party,text\nred,I beg to move\n")
    table, frame = tmp_path / f"sittings.{form}", pd.DataFrame({"id": range(6), "Body": CHAMBERS})
    SAVED[form](frame, table)
    outcome = load(tmp_path, "party")
    assert outcome.rows == [("red", "I beg to move")] and table.name in outcome.warnings
    with pytest.raises(LangvarError, match=r"'Body' holds a few short labels.*--text"):
        load(table, "file")
    assert [text for _, text in load(table, "file", text="body").rows] == CHAMBERS
    SAVED[form](frame.assign(content=[*"abcdef"]), table)
    assert [text for _, text in load(table, "file").rows] == [*"abcdef"]


def test_metadata_of_one_row_and_short_messages_are_told_apart(tmp_path):
    write(tmp_path / "day-meta.tsv", "ID\tBody\nu1\tLower house\n")
    write(tmp_path / "chat.csv", "Content\nok\nyes\nno\nok\nwhy\n")
    assert [name for name, _ in load(tmp_path, "file").rows] == ["chat"] * 5


@pytest.mark.parametrize("form", SAVED)
def test_a_table_without_a_time_has_the_date_of_its_name(tmp_path, form):
    for name in "41320_200509", "171101_201807":
        SAVED[form](pd.DataFrame({"text": [name], "code": [1]}), tmp_path / f"{name}.{form}")
    outcome = load(tmp_path, "month")
    assert sorted(outcome.rows) == [("2005-09", "41320_200509"), ("2018-07", "171101_201807")]
    assert "the path gave the date" in outcome.warnings
    assert not load(tmp_path, "month", time="file").warnings


def test_a_time_that_starts_late_wins_over_the_name(tmp_path):
    records = [{"text": "early"}] * 300 + [{"text": "late", "date": "1999"}]
    path = write(tmp_path / "export_2024.jsonl", lines(records))
    assert load(path, "year").rows == [("1999", "late")]


def test_parlamint_s_notes_are_counted_wherever_they_stand(tmp_path):
    path = write(tmp_path / "a.txt", "u1\tI [[turns to the chair]] object.\nu2\tNoted.\n")
    outcome = load(path, "file")
    assert (outcome.words, outcome.residue) == ([("a", "I object."), ("a", "Noted.")], {"notes": 1})
    kept = load(path, "file", clean=False)
    assert "[[turns" in kept.rows[0][1] and kept.residue == {"notes": 1}
