"""The record of this analysis: in a run with a group and a time, the two largest groups' gap."""

from typing import Any

import pandas as pd
import pyarrow as pa

from langvar.analyses.declarations import Table
from langvar.analyses.record import Analysis, Cost, Outcome, Workload
from langvar.analyses.wording import counted
from langvar.embed.kinds import Models
from langvar.hashing import digest
from langvar.read.slicing.variables import group_and_time
from langvar.stages.context import Context
from langvar.store import work
from langvar.store.catalog import Catalog, Output
from langvar.store.folder import Folder
from langvar.store.outputs import WORK
from langvar.store.stored_run import StoredRun
from langvar.uses.corpus import in_this_task
from langvar.uses.texts import TASK_BYTES, Text

#: On one core, roughly, for each token of the two groups.
_SECONDS = 1e-6

TABLE = Table(
    "partisanship",
    {
        "a": "The largest group of a run with a group and a time.",
        "b": "The second largest.",
        "level": "The time.",
        "partisanship": "The chance of guessing a unit's group from one pair of adjacent words.",
        "low": "The low end of its 95% interval.",
        "high": "The high end.",
        "placebo": "Its value with the groups dealt at random, which should be 0.5.",
    },
)


def _run(context: Context, catalog: Catalog, version: str) -> Outcome:
    from langvar.analyses.partisanship import tasks  # Numba is slow to import.

    sides, levels = ["", ""], {}
    if (both := group_and_time(catalog.variables)) and not catalog.slices[0].weighted:
        (group, time), cap = both, context.job.shifts.tokens
        tokens = pd.Series({stored.name: stored.tokens for stored in catalog.slices})
        sides = [*tokens.groupby(group.level_of).sum().nlargest(2).index, ""][:2]
        cells = {
            (group.level_of[one.name], time.level_of[one.name]): [Text.of(one).capped(cap)]
            for one in catalog.slices
        }
        levels = {
            level: tasks.Level(*(cells[side, level] for side in sides))
            for level in time.levels
            if all((side, level) in cells for side in sides)
        }

    def make(attempt_dir: str) -> Output:
        done = context.map("partisanship", _of_level, [*levels.items()], lambda _: tasks.TASK_BYTES)
        rows = pd.DataFrame([[*sides, *row] for row in done], columns=list(TABLE.columns))
        table = pa.Table.from_pandas(rows, preserve_index=False)
        work.save_table(context.folder, attempt_dir, TABLE.name, table)
        return Output(attempt_dir, [TABLE.name])

    texts = {name: [side[0].identity for side in level] for name, level in levels.items()}
    name = digest(version, sides, texts)
    return Outcome(context.ensure("partisanship", WORK, name, Output, make).content)


def _of_level(folder: Folder, level: tuple[str, Any]) -> list[Any]:
    from langvar.analyses.partisanship import features, tasks

    found = tasks.measure(in_this_task(folder), features.Features("bigrams"), dict([level]))
    return found.table.iloc[0].tolist()


def _findings(run: StoredRun) -> list[str]:
    rows = run.table(TABLE.name).dropna()
    if len(rows) < 2:
        return []
    first, last = (
        f"{row['partisanship']:.3f} ({row['low']:.3f} to {row['high']:.3f}) in {row['level']}"
        for row in (rows.iloc[0], rows.iloc[-1])
    )
    a, b = rows.iloc[0][["a", "b"]]
    return [
        f"The partisanship of {a} and {b} was {first}, and {last}; 0.5 is none ({counted(run)})."
    ]


def _estimate(workload: Workload) -> Cost:
    sizes = [min(size, workload.job.shifts.tokens) for size in workload.tokens.values()]
    return Cost(_SECONDS * sum(sizes) / 2, max(len(sizes) // 2, 1), TASK_BYTES)


PARTISANSHIP = Analysis(
    name="partisanship",
    needs=Models.TOKENS,
    requires=("shifts",),
    in_presets=False,
    suits=lambda job: len(job.source.variables) == 2,
    run=_run,
    estimate=_estimate,
    tables=(TABLE,),
    findings=_findings,
    methods="analyses/partisanship/methods.txt",
    references=(
        "Gentzkow, Shapiro and Taddy (2019). Measuring group differences in high-dimensional "
        "choices: method and application to congressional speech. Econometrica 87(4).",
    ),
)
