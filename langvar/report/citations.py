"""What the file calls the documents that it quotes. It is shared, so it names no file and no unit.

An id is given only if no quoted document's id could tell its unit. Other documents get numbers.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from langvar.read import units
from langvar.store.stored_run import StoredRun
from langvar.tokens import passages

#: A full path, a URL, an address for mail, or a name with the ending of a file.
_NAMES_A_FILE = r"^[/~]|\\|://|@|\.[A-Za-z][A-Za-z0-9]{1,6}$"
#: Where there are units, an id is one short code or a number. Parts such as USA_1970 may be names.
_LONGEST_CODE = 20
_CODE = rf"^(?:[A-Za-z0-9]{{1,{_LONGEST_CODE}}}|[0-9._/:-]{{1,{_LONGEST_CODE}}})$"
_LONGEST_ID = 80


def sources(run: StoredRun, quotes: pd.DataFrame) -> tuple[list[str], bool]:
    """Each quote's document and date, and whether some documents have a number for a name."""
    if not run.catalog.documents or quotes.empty:
        return [""] * len(quotes), False
    documents = quotes.drop_duplicates(["document", "unit"])
    with_ids = documents[documents["has_id"]]
    named = with_ids["document"].tolist() if _may_be_named(run, with_ids) else []
    label_of = dict(zip(named, named, strict=True))
    hidden = documents[~documents["has_id"]] if named else documents
    label_of |= _numbered(hidden["document"].tolist(), hidden["has_id"].tolist())
    cited = zip(quotes["document"].tolist(), quotes["date"].tolist(), strict=True)
    found = [label_of[one] + (f", {date}" if isinstance(date, str) else "") for one, date in cited]
    return found, len(hidden) > 0


def _may_be_named(run: StoredRun, documents: pd.DataFrame) -> bool:
    """Ids follow a pattern, so one that fails stands for all."""
    assert run.catalog.documents is not None
    ids = pa.array(documents["document"].tolist(), pa.large_string())
    longest = pc.max(pc.utf8_length(ids)).as_py() or 0
    if longest > _LONGEST_ID or pc.match_substring_regex(ids, _NAMES_A_FILE).true_count:
        return False
    if run.unit == "document":
        return True
    if pc.match_substring_regex(ids, _CODE).false_count:
        return False
    # The run has only the units' hashes, so every part of each id is hashed too.
    own, seed = documents["unit"].to_numpy(np.uint64), run.catalog.documents.seed
    for start in range(longest):
        for stop in range(start + 1, longest + 1):
            part = pc.binary_slice(ids.view(pa.large_binary()), start, stop).view(ids.type)
            for spelled in part, pc.ascii_lower(part), pc.ascii_title(part), pc.ascii_upper(part):
                if (passages.seeded_keys(units.hashes(spelled), seed) == own).any():
                    return False
    return True


def _numbered(documents: list[str], have_ids: list[bool]) -> dict[str, str]:
    """A line keeps its number, which with one file is all that a citation needs.

    >>> _numbered(["b.csv:7", "a.txt", "x:1"], [False, False, True])
    {'a.txt': 'document 1', 'x:1': 'document 2', 'b.csv:7': 'line 7'}
    """
    parts = [name.rpartition(":") for name in documents]
    lines = {
        name: (file, line)
        for name, has_id, (file, _, line) in zip(documents, have_ids, parts, strict=True)
        if file and line.isdigit() and not has_id
    }
    files = {file: at for at, file in enumerate(dict.fromkeys(f for f, _ in lines.values()), 1)}
    others = dict.fromkeys(name for name in documents if name not in lines)
    labels = {name: f"document {number:,}" for number, name in enumerate(others, 1)}
    for name, (file, line) in lines.items():
        labels[name] = f"file {files[file]}, " * (len(files) > 1) + f"line {line}"
    return labels
