"""`langvar senses`."""

import re
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from langvar.cli import options as o
from langvar.errors import LangvarError

if TYPE_CHECKING:
    from langvar.questions.senses import Senses

SenseTable = Literal["labels", "shares", "changes", "examples", "uses"]
_SIDE_CHARACTERS = 44


def senses(
    context: typer.Context,
    run: o.Run,
    target: o.Targets,
    k: Annotated[
        int | None, typer.Option("--k", "-k", metavar="N", help="So many senses. Found by default.")
    ] = None,
    seeds: Annotated[
        list[str] | None,
        o.text("NAME:WORDS", "A sense of your own: 'weather:warming,carbon'. Repeat it."),
    ] = None,
    sample: Annotated[
        int | None,
        o.text("N", "Print a random sheet of N uses to code, as CSV, or save it to --out."),
    ] = None,
    out: Annotated[str | None, o.text("FILE", "A new .csv file for the sheet of --sample.")] = None,
    coded: Annotated[
        str | None, o.text("FILE", "That sheet, with its column sense filled in.")
    ] = None,
    model: o.Model = None,
    table: Annotated[SenseTable | None, typer.Option(help="Print this table alone.")] = None,
    plot: o.Plot = None,
    top: o.Top = 20,
    csv: Annotated[
        bool, typer.Option("--csv", help="Print --table as CSV; by default shares.")
    ] = False,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Say what a word means in each slice: its senses, and the share of each."""
    from langvar.cli import answers, display

    if out and sample is None:
        raise LangvarError("--out saves a sheet to code. Say how many uses, as in --sample 100.")
    study = o.asked(context).study(target, client=scheduler)
    found = study.senses(k, seeds=_named(seeds) if seeds else None, coded=coded, model=model)
    if sample is not None:
        sheet = found.sample(sample, out)
        if not out:
            display.print_csv(sheet)
        message = f"Fill in the column sense of these {len(sheet):,} uses, then give --coded"
        print(display.plain(f"{message} {out or 'FILE'}"), file=sys.stderr)
    elif table or csv:
        rows = found.examples() if table == "examples" else getattr(found, table or "shares")
        display.print_rows(rows, top, csv)
    else:
        _print_all(found, o.stored(run).shows_text, top, model is not None)
    if plot:
        answers.save(found.plot(), plot)


def _named(seeds: list[str]) -> dict[str, str]:
    """One flag may hold several senses, with semicolons between."""
    found: dict[str, str] = {}
    for given in (part for flag in seeds for part in flag.split(";") if part.strip()):
        name, *words = (part.strip() for part in re.split("[:=]", given, maxsplit=1))
        if not (name and words and words[0]) or name in found:
            raise LangvarError(
                f"--seeds takes a sense's own name and its words, as in 'weather:warming,carbon', "
                f"not {given!r}."
            )
        found[name] = words[0]
    return found


def _print_all(found: "Senses", shows_text: bool, top: int, is_sampled: bool) -> None:
    import numpy as np

    from langvar.analyses.senses.findings import of_change
    from langvar.cli.display import plain, print_table

    labels, examples = found.labels.set_index("sense"), found.examples() if shows_text else None
    total = f"{labels['count'].sum():,} uses" + " that the model read" * is_sampled
    print(f"{len(labels)} senses in {total}:" if len(labels) > 1 else f"One sense in {total}:")
    for sense, label, count in labels.itertuples():
        print(plain(f"\n{sense}: {label} ({count:,} uses)"))
        for row in () if examples is None else examples[examples["sense"] == sense].to_numpy():
            name, left, match, right = row[:4]
            sides = left[-_SIDE_CHARACTERS:].rjust(_SIDE_CHARACTERS), right[:_SIDE_CHARACTERS]
            print(plain(f"  {sides[0]} [{match}] {sides[1]:{_SIDE_CHARACTERS}}  {name}"))
    if len(labels) == 1:
        print("\nIts uses show no clear second sense. --k 2 splits them all the same.")
        return
    if found.accuracy is not None:
        print(f"\nOf the coded uses, {found.accuracy:.0%} are classified rightly when held out.")
        print("The shares are corrected for those errors.")

    shares = found.shares
    ends = (
        shares[["low", "high"]].map("{:.0%}".format).agg(" to ".join, axis=1).str.replace("%", "")
    )
    cells = shares["share"].map("{:.0%}".format) + (" (" + ends + ")").where(
        shares["low"].notna(), ""
    )
    wide = shares.assign(cell=cells).pivot(index="slice", columns="sense", values="cell")
    wide = wide.loc[shares["slice"].unique(), labels.index]
    chosen = np.unique(np.linspace(0, len(wide) - 1, min(top, len(wide))).round().astype(int))
    print(plain(f"\nShares, with 95% intervals (counted by {found.unit}):"))
    print_table(wide.iloc[chosen].rename(columns="sense {}".format).reset_index())
    if len(chosen) < len(wide):
        print(f"These are {len(chosen)} of {len(wide):,} slices; see --top and --csv.")

    print()
    for _, change in found.changes[:top].iterrows():
        when = f" It was past halfway in {change['at']}." * (change["change"] != "differs")
        sentence = of_change(change, labels["label"][change["sense"]])
        print(plain(f"{sentence[:1].upper()}{sentence[1:]}.{when}"))
    if found.changes.empty and shares["low"].notna().any():
        print("No sense is gained or lost by more than chance.")
