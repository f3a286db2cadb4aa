"""Open many words in the reports of finished runs, and look for dead ends, errors and requests.

Every word that the findings or any pair names must have a sentence from each slice that is named.

python -m benchmarks.report DIR... [--words N]

It needs Chromium, which .ci/install-browser installs. It fails if it finds a fault.
"""

import argparse
import statistics
from pathlib import Path

from benchmarks import browsing
from benchmarks.timing import print_machine, row
from langvar.store.stored_run import StoredRun

_MOST_MEGABYTES = 15


def check(folder: Path, words: int) -> list[str]:
    """Prints a row of figures, and gives the faults."""
    run, page = StoredRun.at(str(folder)), (folder / "report.html").resolve()
    with browsing.chromium() as driver:
        driver.get("about:blank")
        browsing.requests(driver)
        driver.get(page.as_uri())
        browsing.settle(driver)
        ready = driver.execute_script("return performance.now() / 1000")
        opened = browsing.open_words(driver, run, words)
        named = browsing.unquoted_words(driver)
        errors = [entry["message"] for entry in driver.get_log("browser")]
        outside = sorted(browsing.requests(driver) - {page.as_uri()})
    ends, size = browsing.dead_ends(run, opened), page.stat().st_size / 1e6
    sheets = [sheet for sheet in opened if sheet.get("shown")]
    row(
        folder.name,
        len(run.catalog.names),
        f"{size:.1f}",
        f"{ready:.1f}",
        f"{statistics.median(sheet['milliseconds'] for sheet in sheets):.0f}",
        len(opened),
        f"{statistics.mean(sheet['sentences'] > 0 for sheet in sheets):.0%}",
        f"{named['words']:,}",
        f"{named['uses']:,}",
        *map(len, (named["lacking"], ends, errors, outside)),
    )
    unquoted = [f"no sentence of {use}" for use in named["lacking"]]
    return [*unquoted, *ends, *errors, *outside, *[f"{size:.1f} MB"] * (size >= _MOST_MEGABYTES)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, metavar="DIR")
    parser.add_argument("--words", type=int, default=200, help="ranked words to draw from each")
    arguments = parser.parse_args()
    print_machine()
    sizes = "Run", "Slices", "MB", "Ready, s", "A sheet, ms"
    named = "Named words", "In slices", "Without a sentence"
    row(*sizes, "Words opened", "With sentences", *named, "Dead ends", "Errors", "Requests")
    faults = [
        f"{folder}: {fault}"
        for folder in arguments.runs
        for fault in check(folder, arguments.words)
    ]
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    main()
