"""Runs every command of the README and of the worked studies on the real corpora, as typed.

python -m benchmarks.manual DATA [--pages README.md docs/phrases.md] [--out FOLDER]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = "README.md", "docs/hypotheses.md", "docs/senses.md", "docs/phrases.md"


def commands(page: Path) -> list[str]:
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [line for block in blocks for line in block.splitlines()]


def prepare(data: Path, folder: Path) -> None:
    """The files that the pages name. The notebook's first cell makes the table of blocs."""
    for name, target in {"ungdc": data / "ungdc", "parlamint": data / "parlamint"}.items():
        (folder / name).symlink_to(target.resolve())
    (folder / ".venv").symlink_to(sys.prefix)
    cells = json.loads((ROOT / "notebooks/hypothesis.ipynb").read_text())["cells"]
    first = next(cell for cell in cells if cell["cell_type"] == "code")
    subprocess.run([sys.executable, "-c", "".join(first["source"])], cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", nargs="+", default=PAGES)
    parser.add_argument("--out", type=Path, help="keep the runs and the figures here")
    given = parser.parse_args()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as scratch:
        (folder := given.out or Path(scratch)).mkdir(exist_ok=True)
        if not (folder / "blocs.csv").exists():
            prepare(given.data, folder)
        for line in (line for page in given.pages for line in commands(ROOT / page)):
            print(f"\n$ {line}", flush=True)
            started, typed = time.perf_counter(), line.replace("make demo", "langvar demo")
            subprocess.run(
                typed, shell=True, cwd=folder, env=os.environ | {"PATH": path}, check=True
            )
            print(f"({time.perf_counter() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
