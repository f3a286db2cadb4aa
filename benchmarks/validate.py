"""Check langvar's statistics on any corpus, beside the raw method's.

python -m benchmarks.validate DATA/ungdc --by decade --apart 1980s 2010s
"""

import argparse
import logging
from dataclasses import replace

import numpy as np

from benchmarks.validation import checks
from benchmarks.validation.checks import Study
from benchmarks.validation.corpus import load, size
from benchmarks.validation.placebos import PLACEBOS
from benchmarks.validation.real_slices import REAL_SLICES
from langvar.job import parse_setting
from langvar.read.slicing.slicer import arrange
from langvar.read.source import Source

CHECKS = checks.CHECKS | PLACEBOS | REAL_SLICES


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--by", required=True)
    parser.add_argument("--text")
    parser.add_argument("--time")
    parser.add_argument("--unit", help="for the checks that keep units whole")
    parser.add_argument("--include", nargs="+", default=[], help="the only slices to use")
    parser.add_argument("--exclude", nargs="+", default=[], help="slices to leave out")
    parser.add_argument("--apart", nargs=2, help="slices that differ; by default the largest two")
    parser.add_argument("--group", action="append", default=[], help="like slices: 'math.*,stat.*'")
    parser.add_argument("--checks", nargs="+", choices=CHECKS, help="by default, all that apply")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--draws", type=int, help="seeds 1 to this, in place of --seeds")
    parser.add_argument("--unit-groups", type=int, default=Study.placebo_groups, help="of units")
    parser.add_argument("--naive", action="store_true", help="run those without the unit too")
    parser.add_argument("--tokens", type=int, default=Study.tokens, help="in a planted slice")
    parser.add_argument("--set", action="append", default=[], help="a job key, as KEY=VALUE")
    return parser.parse_args()


def summarize(values: np.ndarray) -> str:
    if np.isnan(values).all():
        return "-"
    return f"{values.mean():.3f} ({values.min():.3f} to {values.max():.3f})"


def main() -> None:
    given = arguments()
    logging.getLogger("langvar").setLevel(logging.ERROR)
    source = Source(
        by=given.by,
        text=given.text,
        time=given.time,
        unit=given.unit,
        include=tuple(given.include),
        exclude=tuple(given.exclude),
    )
    corpus = load(given.inputs, source)
    largest = sorted(corpus.slices, key=lambda name: -size(corpus.slices[name]))
    study = Study(
        corpus,
        apart=tuple(given.apart or largest[:2]),
        tokens=min(given.tokens, size(corpus.documents) // 3),
        groups=[patterns.split(",") for patterns in given.group],
        placebo_groups=given.unit_groups,
        runs_without_units=given.naive,
        settings=dict(map(parse_setting, given.set)),
    )
    applies = {"dating": arrange(corpus.slices, source)[1] is not None, "grouping": given.group}
    has_units = any(map(any, corpus.units.values()))
    applies |= dict.fromkeys(PLACEBOS, has_units)
    applies |= {"times": has_units and applies["dating"], "sides": False}
    seeds = range(1, given.draws + 1) if given.draws else given.seeds
    for name in given.checks or [name for name in CHECKS if applies.get(name, True)]:
        print(f"\n{name}: {CHECKS[name].__doc__}", flush=True)
        tokens = given.tokens if name in PLACEBOS else study.tokens
        runs = [CHECKS[name](replace(study, tokens=tokens), seed) for seed in seeds]
        other = "without the unit" if name in PLACEBOS else "raw method"
        print(f"  {f'mean (range) over {len(runs)} seeds':48}{'langvar':28}{other}")
        for figure in runs[0]:
            ours, raw = np.array([run[figure] for run in runs], float).T
            print(f"  {figure:48}{summarize(ours):28}{summarize(raw)}", flush=True)


if __name__ == "__main__":
    main()
