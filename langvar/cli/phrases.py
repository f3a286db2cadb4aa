"""`langvar phrases` and `langvar partisanship`."""

from typing import Annotated, Literal

import typer

from langvar.cli import options as o
from langvar.cli.questions import SliceA, SliceB

app = typer.Typer()


@app.command()
def phrases(
    context: typer.Context,
    run: o.Run,
    top: o.Top = 30,
    csv: o.Csv = False,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
    scheduler: o.Scheduler = None,
) -> None:
    """List the phrases that the text has, with those that shift most first."""
    from langvar.cli import display

    result = o.asked(context)
    display.print_rows(result.phrases, top, csv)
    if not csv:
        display.print_verdict(result.unit, result.phrases[:top])


@app.command()
def partisanship(
    context: typer.Context,
    run: o.Run,
    a: SliceA,
    b: SliceB,
    over: Annotated[
        str | None, o.text("FIELD", "A row for each year, say, or each level of a field.")
    ] = None,
    features: Annotated[
        Literal["bigrams", "words", "phrases"], typer.Option(help="What is counted.")
    ] = "bigrams",
    table: Annotated[
        Literal["levels", "phrases"] | None, typer.Option(help="Print this table alone.")
    ] = None,
    plot: o.Plot = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="Phrases for each side.")] = 12,
    csv: Annotated[
        bool, typer.Option("--csv", help="Print --table as CSV; by default levels.")
    ] = False,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Measure how well a side can be guessed from one phrase. --plot adds their shift."""
    from langvar.cli import answers, display

    result, asked = o.asked(context), (a, b, over, features)
    levels = result.partisanship(*asked, client=scheduler)
    if table or csv:
        rows = result.partisan_phrases(*asked) if table == "phrases" else levels
        display.print_rows(rows, len(rows), csv)
    else:
        display.print_table(levels)
        print(
            "\nPartisanship is the chance of guessing the side from one of its "
            f"{features}, so 0.5 is none.\nThe placebo has the sides dealt at random. The 95% "
            f"interval is counted by {display.plain(levels.attrs['unit'])}."
        )
        if features == "words" or o.stored(run).shows_text:
            for side, own in result.partisan_phrases(*asked).groupby("side", sort=False):
                telling = f"Most telling of {side}: {', '.join(own['phrase'][:top])}."
                print("", *display.wrapped(telling), sep="\n")
    if plot:
        answers.save(result.plot_gap(*asked), plot)
