"""The one screen that a run ends in."""

import os
import shlex

from langvar.analyses import registry
from langvar.analyses.rankings import leading
from langvar.cli.display import WIDTH, plain, print_table, wrapped
from langvar.read.slicing.variables import group_and_time
from langvar.result.findings import findings
from langvar.store.stored_run import StoredRun

_LINES = 30


def print_run(run: StoredRun) -> None:
    """Findings that find no room are left to the report, which has them all."""
    ending = ["", *_commands(run), f"Tables: {_shortest(run.folder.url('tables'))}"]
    if run.summary.until is None:
        ending.append(f"Report: {_shortest(run.folder.url('report.html'))}")
    room = _LINES - 1 - sum(len(line) // WIDTH + 1 for line in ending)
    print()
    if found := findings(run):
        for lines in map(wrapped, found):
            if len(lines) <= room:
                room -= len(lines)
                print(*lines, sep="\n")
    else:
        slices = run.table("slices")
        if run.summary.unit not in (None, "document"):
            slices.insert(1, f"units ({run.summary.unit})", slices["slice"].map(run.summary.units))
        print_table(slices, room - 2, " in tables/slices.csv")
    print(*map(plain, ending), sep="\n")


def _commands(run: StoredRun) -> list[str]:
    """What to type next, with the run's own words and slices."""
    names, steps = {analysis.name for analysis in registry.of_run(run)}, []
    if "shifts" in names and len(pairs := run.table("slice_shifts").dropna(subset="shift")):
        a, b = pairs.loc[pairs["shift"].idxmax(), ["a", "b"]]
        if "partisanship" in names and len(gap := run.table("partisanship")):
            (a, b), time = gap.iloc[0][["a", "b"]], group_and_time(run.variables)
            steps += [["partisanship", a, b, "--over", time[1].name]] if time else []
        steps += [["shifts", a, b], ["keyness", a, b]]
        words = leading(run.table("shifts")).words
        if "senses" in names:
            words = [*run.table("senses").query("kind == 'sense'")["word"], *words]
        steps += [["senses", word] for word in words[:1]]
    elif "words" in names:
        steps = [["words"], *(["explain", word] for word in leading(run.table("words")).words[:1])]
    folder = _shortest(run.folder.location)
    steps = [step for step in steps if not any(name.startswith("-") for name in step[1:3])]
    lines = [shlex.join(["langvar", command, folder, *rest]) for command, *rest in steps[:3]]
    return [f"{'Next:' * (number == 0):8}{line}" for number, line in enumerate(lines)]


def _shortest(location: str) -> str:
    """From the working folder, if it lies there."""
    return location.removeprefix(os.getcwd().replace(os.sep, "/") + "/")
