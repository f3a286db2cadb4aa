"""How many models one added comment trains again, for a comment in each subreddit in turn.

python -m benchmarks.changed_corpus DATA
"""

import argparse
import gzip
import json
import logging
import tempfile
from pathlib import Path

import langvar
from benchmarks.timing import row
from langvar.store.catalog import Trained, read_catalog
from langvar.store.folder import Folder
from langvar.store.summary import finished_summary

#: Which models are trained does not depend on how.
_QUICK = {"train.epochs": 1, "train.vector_size": 8}


def models(lines: list[str], folder: Path) -> tuple[dict[str, set[str]], int | None]:
    """The digests of each slice's models and of the control slices', and the budget."""
    (folder / "RC_comments").write_text("".join(lines))
    out = Folder(str(folder / "out"))
    langvar.run(folder / "RC_comments", by="subreddit", until="vectors", out=out.location, **_QUICK)
    catalog = read_catalog(out, summary := finished_summary(out))

    def digests(*slices: Trained) -> set[str]:
        return {model.digest for one in slices for model in (one.main, *(one.halves or ()))}

    found = {one.name: digests(one) for one in catalog.trained}
    return found | {
        "": digests(*(one for pool in catalog.controls for one in pool))
    }, summary.budget


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    logging.getLogger("langvar").setLevel(logging.ERROR)
    with gzip.open(parser.parse_args().data / "pushshift/RC_five-subreddits.json.gz", "rt") as file:
        lines = [line.rstrip("\n") + "\n" for line in file]
    with tempfile.TemporaryDirectory() as scratch:
        before, budget = models(lines, Path(scratch))
        print(f"{sum(map(len, before.values()))} models, with a budget of {budget:,}")
        row("A comment in", "Its models", "Other slices'", "Control slices'", "Budget")
        for name in filter(None, before):
            body = f"One more comment, which has about as many words as most in {name} do. " * 2
            comment = json.loads(lines[0]) | {"subreddit": name, "body": body, "id": "new"}
            after, budget = models([*lines, json.dumps(comment) + "\n"], Path(scratch))
            new = {key: len(after[key] - before[key]) for key in after}
            own, controls = new.pop(name), new.pop("")
            row(name, own, sum(new.values()), controls, f"{budget:,}")


if __name__ == "__main__":
    main()
