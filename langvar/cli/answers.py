"""Printing a study, a contrast and keyness."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from langvar.analyses.rankings import passes, rule_of
from langvar.analyses.wording import counted
from langvar.cli.display import plain, print_csv, print_table
from langvar.errors import LangvarError, UnreadableRun, listing
from langvar.measure.sign_flips import P_LEVEL
from langvar.uses import TooFewUses

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from langvar.questions.study import Study
    from langvar.result.questions import Questions

_CONTEXT_WORDS, _USES, _SIDE_CHARACTERS = 12, 4, 48
_UNTESTED = "chance cannot be judged from so few years of n-grams"


@dataclass(frozen=True)
class StudyView:
    """A study, with what the command line chose of it."""

    study: "Study"
    shows_text: bool
    control_for: str | None
    ends: tuple[str, str] | None
    pair: tuple[str, str] | None
    slice: str | None

    def table(self, name: str, limit: int | None = None) -> pd.DataFrame:
        study = self.study
        if name.startswith("axis"):
            if self.ends is None:
                raise LangvarError("Name the axis, as in --axis 'threat,danger:victim,refugee'.")
            return (study.axis if name == "axis" else study.axis_pairs)(*self.ends)
        if name == "neighbours":
            nearest = study.neighbours()
            return nearest.assign(neighbours=nearest["neighbours"].map(", ".join))
        if name == "contexts":
            return study.contexts(*self.pair or study.surest_pair)
        if name == "concordance":
            return study.concordance(self.slice, limit=limit)
        return study.between(*self.pair) if name == "pairs" and self.pair else getattr(study, name)

    def _shown(self, table: pd.DataFrame, top: int) -> pd.DataFrame:
        """Of a table by slice: the rows of the pair, or else the most used if not all fit."""
        names = table["slice"]
        if self.pair:
            return table[names.isin(np.concatenate(self.study.slices_of(*self.pair)))]
        if len(table) <= top:
            return table
        counts = names.map(self.study.slices.set_index("slice")["count"])
        is_top = counts.rank(method="first", ascending=False) <= top
        return table.iloc[np.argsort(~is_top.to_numpy(), kind="stable")]

    def print_all(self, top: int) -> None:
        forms = self.study.forms
        spelled = listing([f"{form} ({count:,})" for form, count in forms.to_numpy()], 8)
        print(
            plain(f"{forms['count'].sum():,} uses{' pooled as one' * (len(forms) > 1)}: {spelled}")
        )
        if self.control_for:
            print(f"Every figure is within the levels of {plain(self.control_for)}.")
        self._section(
            f"Frequency{_unit_of(self.study, self.study.slices)}", self.study.slices, "slices", top
        )
        try:
            pairs = self.study.between(*self.pair or ())
        except UnreadableRun:
            raise
        except LangvarError as error:
            if self.pair and not isinstance(error, TooFewUses):
                raise
            print(f"\n{plain(str(error))}")
            is_paired = self.pair and not self.slice
            self._print_uses(self.study.slices_of(*self.pair or ()) if is_paired else [self.slice])
            return
        note = _unit_of(self.study, pairs, "p is for one pair chosen in advance, and ")
        self._section(f"Shift{note}", pairs, "pairs", top)
        if self.ends:
            heading = "Position, from {1} (-) to {0} (+)".format(*self.ends)
            self._section(heading, self.table("axis").dropna(), "axis", top)
            differences = self.study.between(*self.pair or (), axis=self.ends)
            self._section("Position in a less that in b", differences, "axis-pairs", top)
        nearest = self.table("neighbours")
        self._section("Nearest words", nearest[nearest["neighbours"] != ""], "neighbours", top)
        a, b = self.pair or self.study.surest_pair
        self._print_contexts(a, b)
        self._print_uses([self.slice] if self.slice else self.study.slices_of(a, b))

    def _section(self, heading: str, table: pd.DataFrame, name: str, top: int) -> None:
        print(f"\n{plain(heading)}:")
        table = self._shown(table, top) if "slice" in table else table
        print_table(table, top, f"; see --top, or --table {name} --csv")

    def _print_contexts(self, a: str, b: str) -> None:
        words = self.study.contexts(a, b)
        passed, rule = words[passes(words)], f"{rule_of(words)}, {counted(self.study)}"
        if words["q"].isna().all():
            passed, rule = words, _UNTESTED
        elif passed.empty:
            passed = words[words["p"] < P_LEVEL]
            rule = f"p < {P_LEVEL}, {counted(self.study)}; among so many, these may be chance"
        a, b = words.attrs["sides"]
        print(plain(f"\nContext words that tell {a} from {b} ({rule}):"))
        for name, own in _favoured(passed, a, b):
            print(plain(f"  {name}: {', '.join(own['word'][:_CONTEXT_WORDS]) or 'none'}"))

    def _print_uses(self, names: Sequence[Any]) -> None:
        if not self.shows_text:
            print("\nNo uses are shown, since the run was made with tokens.examples=false.")
            return
        print("\nSome uses (--table concordance --csv gives them all):")
        samples = [self.study.concordance(name, limit=_USES) for name in names if name != []]
        # A level's lines come from all its slices.
        lines = pd.concat(own[:: max(len(own) // _USES, 1)][:_USES] for own in samples)
        width = max(map(len, lines["slice"]), default=0)
        for name, left, match, right, source, *_ in lines.to_numpy():
            sides = left[-_SIDE_CHARACTERS:].rjust(_SIDE_CHARACTERS), right[:_SIDE_CHARACTERS]
            mark = "*" if source == "tokens" else " "
            print(plain(f"{mark} {name:{width}} {sides[0]} [{match}] {sides[1]}"))
        if (lines["source"] == "tokens").any():
            print("* The run did not keep this sentence as written, so these are its tokens.")


def _unit_of(study: "Study", table: pd.DataFrame, start: str = "") -> str:
    """For the heading of a table that may have intervals."""
    return f" ({start}{counted(study)})" if table["low"].notna().any() else ""


def _favoured(words: pd.DataFrame, a: str, b: str) -> list[tuple[str, pd.DataFrame]]:
    """Each side's words, the surest first."""
    return [(a, words[words["log_ratio"] > 0]), (b, words[words["log_ratio"] < 0][::-1])]


def print_favoured(words: pd.DataFrame, top: int, noun: str) -> None:
    (a, b), unit = words.attrs["sides"], words.attrs["unit"]
    if words["q"].isna().all():
        print(f"Of {len(words):,} {noun} ({_UNTESTED}):")
    else:
        rule = f"{rule_of(words)}, counted by {plain(unit)}"
        print(f"Of {len(words):,} {noun}, by more than chance ({rule}):")
        words = words[passes(words)]
    for name, own in _favoured(words, a, b):
        print(f"\n{plain(name)} uses {len(own):,} more" + ":."[own.empty])
        if len(own):
            print_table(own, top, "; see --top and --csv")
    print(f"\nA log_ratio of 1 is twice as often in {plain(a)}, and -1 half as often.")


def note_control(words: pd.DataFrame) -> None:
    """Say so where two levels were compared, and not two slices."""
    if within := words.attrs.get("within"):
        print(plain(f"{' and '.join(words.attrs['sides'])} are compared within each {within}."))


def print_regression(terms: pd.DataFrame, as_csv: bool, plot: str | None, title: str) -> None:
    if as_csv:
        print_csv(terms)
    else:
        print_table(terms)
        print(
            "\nEach shift is between two levels, or over one standard deviation of a number, with "
            f"the other terms held constant (counted by {plain(terms.attrs['unit'])})."
        )
    if plot:
        from langvar.plots import estimates

        rows, label = terms.dropna(subset="shift"), "shift, with its 95% interval"
        save(
            estimates.intervals(rows[["term"]].values.tolist(), rows, "shift", label, title, None),
            plot,
        )


def print_contrast(
    run: "Questions",
    row: pd.Series,
    pairs: tuple[tuple[str, str], tuple[str, str]],
    target: list[str] | None,
) -> None:
    first, second = (" and ".join(pair) for pair in pairs)
    subject = f"The shift of {listing(target)}" if target else "The shift"
    if pd.isna(row["p"]):
        print(f"\nThere is no verdict: {_UNTESTED}.")
        return
    verdict = "larger than" if row["difference"] > 0 else "smaller than"
    verdict = verdict if row["p"] < P_LEVEL else "not clearly different from"
    p = "p < 0.001" if row["p"] < 0.001 else f"p = {row['p']:.2g}"
    figures = f"{row['difference']:.2g}, 95% interval {row['low']:.2g} to {row['high']:.2g}, {p}"
    print(
        plain(
            f"\n{subject} between {first} is {verdict} that between {second} "
            f"({figures}, {counted(run)})."
        )
    )


def save(figure: "Figure", file: str) -> None:
    if not file.lower().endswith((".svg", ".pdf", ".png")):
        raise LangvarError(
            f"Cannot tell what kind of figure {file} is. End it in .svg, .pdf or .png."
        )
    try:
        figure.savefig(file, dpi=200)
    except OSError as error:
        raise LangvarError(f"Cannot write {file}: {error.strerror}. Check the path.") from None
    print(f"Wrote {file}", file=sys.stderr)
