"""The commands that put a question to a finished run's tokens."""

from typing import Annotated, Literal

import typer

from langvar.cli import options as o
from langvar.errors import LangvarError, listing

app = typer.Typer()

StudyTable = Literal[
    "slices", "pairs", "forms", "neighbours", "contexts", "concordance", "axis", "axis-pairs"
]
SliceA = Annotated[
    str, typer.Argument(metavar="A", help="A slice or a level, a list such as a,b, or rest.")
]
SliceB = Annotated[str, typer.Argument(metavar="B")]


@app.command()
def study(
    context: typer.Context,
    run: o.Run,
    target: o.Targets,
    control_for: o.ControlFor = None,
    axis: Annotated[
        str | None, o.text("WORDS:WORDS", "Two ends, such as 'threat,danger:victim,refugee'.")
    ] = None,
    pair: Annotated[
        tuple[str, str] | None, o.text("A B", "The two slices or levels to look at closely.")
    ] = None,
    regress: Annotated[
        str | None, o.text("FORMULA", "Regress its contexts on fields: 'party + gender + age'.")
    ] = None,
    slice: Annotated[str | None, o.text("NAME", "The slice or level of the concordance.")] = None,
    table: Annotated[StudyTable | None, typer.Option(help="Print this table alone.")] = None,
    plot: o.Plot = None,
    top: o.Top = 20,
    csv: Annotated[
        bool, typer.Option("--csv", help="Print --table as CSV; by default slices, or the axis.")
    ] = False,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Test a hypothesis about a word, a phrase or a list: its frequency, shift and uses."""
    from langvar.cli import answers, display

    ends = None if axis is None else _ends(axis)
    found = o.asked(context).study(target, control_for=control_for, client=scheduler)
    view = answers.StudyView(found, o.stored(run).shows_text, control_for, ends, pair, slice)
    if regress:
        if table or ends or pair or control_for:
            raise LangvarError(
                "--regress gives a table of its own. Leave out --table, --axis, --pair and "
                "--control-for, and put what you control for in the formula."
            )
        answers.print_regression(found.regress(regress), csv, plot, listing(target))
        return
    if table == "concordance" and csv:
        display.print_csv(found.iter_concordance(slice))
    elif table or csv:
        name = table or ("axis" if ends else "slices")
        display.print_rows(view.table(name, None if csv else top), top, csv)
    else:
        view.print_all(top)
    if plot:
        answers.save(found.plot_axis(*ends) if ends else found.plot(*pair or ()), plot)


def _ends(axis: str) -> tuple[str, str]:
    first, _, second = axis.partition(":")
    if not first.strip() or not second.strip() or ":" in second:
        raise LangvarError(
            f"--axis takes two lists of words with a colon between, such as "
            f"'threat,danger:victim,refugee', not {axis!r}."
        )
    return first, second


@app.command()
def contrast(
    context: typer.Context,
    run: o.Run,
    a: SliceA,
    b: SliceB,
    c: Annotated[str, typer.Argument(metavar="C")],
    d: Annotated[
        str | None, typer.Argument(metavar="[D]", help="Without it, the second pair is A and C.")
    ] = None,
    target: Annotated[
        list[str] | None, o.text("WORD", "A target, in place of whole slices. Repeatable.")
    ] = None,
    csv: o.Csv = False,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Test whether A and B differ more than C and D: is A nearer to B than to C, did a gap grow?"""
    from langvar.cli import answers, display

    result, pairs = o.asked(context), ((a, b), (a, c) if d is None else (c, d))
    if target:
        found = result.study(target, client=scheduler).contrast(*pairs)
    else:
        found = result.contrast(*pairs, client=scheduler)
    display.print_rows(found, 1, csv)
    if not csv:
        answers.print_contrast(result, found.iloc[0], pairs, target)


@app.command()
def keyness(
    context: typer.Context,
    run: o.Run,
    a: SliceA,
    b: SliceB,
    control_for: o.ControlFor = None,
    phrases: o.Phrases = False,
    plot: o.Plot = None,
    top: o.Top = 20,
    csv: o.Csv = False,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Show the words that one slice uses more than another. --plot sets that against shift."""
    from langvar.cli import answers, display

    result = o.asked(context)
    words = result.keyness(a, b, control_for=control_for, phrases=phrases, client=scheduler)
    if csv:
        display.print_csv(words)
    else:
        answers.note_control(words)
        answers.print_favoured(words, top, "phrases" if phrases else "words")
    if plot:
        answers.save(result.plot_keyness(a, b, control_for=control_for, phrases=phrases), plot)


@app.command()
def nearest(
    context: typer.Context,
    run: o.Run,
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="The new text: files or folders.")
    ],
    text: o.Text = None,
    format: o.Format = None,
    top: o.Top = 20,
    csv: o.Csv = False,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Rank the slices by how near they are to a new text, without a new run."""
    from langvar.cli import display
    from langvar.questions import new_text

    result, tokens = o.asked(context), new_text.of_files(o.stored(run), inputs, text, format)
    display.print_rows(result.nearest(tokens, client=scheduler), top, csv)
