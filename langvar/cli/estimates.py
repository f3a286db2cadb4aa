"""What `langvar plan` prints."""

import pandas as pd

from langvar.cli.display import plain, print_table
from langvar.runner.plan import Estimate

_MOST_SLICES = 30
_COUNTS = ("", " thousand", " million", " billion", " trillion")


def _about(number: float, units: tuple[str, ...] = _COUNTS) -> str:
    """Two significant figures, which is more than an estimate deserves."""
    number = float(f"{number:.2g}")
    power = max(power for power in range(len(units)) if power == 0 or number >= 1000**power)
    return f"{number / 1000**power:,g}{units[power]}"


def _bytes(number: float) -> str:
    return _about(number, (" B", " kB", " MB", " GB", " TB"))


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{_about(seconds / 3600, ('',))} h"


def print_estimate(estimate: Estimate) -> None:
    design, tokens = estimate.design, estimate.tokens
    print(
        f"Input: {estimate.files:,} file(s), {_bytes(estimate.input_bytes)}, "
        f"format {' and '.join(estimate.formats)}, read by {estimate.input_groups:,} task(s)."
    )
    print(f"\nThe rest are estimates, from {_about(100 * estimate.sampled)}% of the input.")
    if estimate.sampled < 1:
        print("Only the starts of files were read, so a file in order of slice or time misleads.")
    names = (
        list(tokens) if len(tokens) <= _MOST_SLICES else sorted(tokens, key=lambda n: -tokens[n])
    )
    table = pd.DataFrame({"slice": names, "tokens": [f"~{_about(tokens[name])}" for name in names]})
    print()
    print_table(table, _MOST_SLICES, ", all smaller")

    stages = ", ".join(
        f"{stage} {_duration(seconds)}" for stage, seconds in estimate.seconds.items()
    )
    wall, scratch = estimate.wall_seconds, estimate.scratch_bytes
    print(f"\nRecords   ~{_about(estimate.records)}")
    print(f"Tokens    ~{_about(sum(tokens.values()))} in {len(tokens):,} slice(s)")
    if design:
        budget = design.budget
        matched = f", on ~{_about(budget.matched)} tokens a slice" if budget.matched else ""
        print(f"Models    {estimate.tasks['train']:,} of {budget.epochs} epochs{matched}")
    if estimate.analyses:
        print(f"Analyses  {', '.join(estimate.analyses)}")
    passing = estimate.passing_bytes
    more = f", and ~{_bytes(passing)} more until the n-grams are merged" if passing else ""
    print(f"Storage   ~{_bytes(estimate.storage_bytes)}{more}")
    print(f"Memory    ~{_bytes(estimate.task_bytes)} a worker thread (the largest task)")
    print(f"Scratch   {f'~{_bytes(scratch)} a worker thread, in TMPDIR' if scratch else 'none'}")
    print(f"Requests  ~{_about(estimate.requests)}, if the inputs and the run are on S3")
    print(f"Time      ~{_duration(wall)} on {estimate.cores} core(s); on one: {stages}")
    for warning in estimate.warnings:
        print(f"Warning: {plain(warning)}")
