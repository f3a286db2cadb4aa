"""The commands."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from langvar.cli import options as o
from langvar.cli import questions
from langvar.cli.clean import clean
from langvar.cli.phrases import app as phrase_commands
from langvar.cli.senses import senses
from langvar.cli.serve import serve
from langvar.errors import LangvarError
from langvar.version import __version__

if TYPE_CHECKING:
    from langvar.job import Job

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"langvar {__version__}")
        raise typer.Exit


@app.callback()
def _langvar(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Measure how language differs between slices of a corpus. Start with: langvar demo"""


def _execute(job: "Job") -> None:
    from langvar import api
    from langvar.cli import ending, progress

    shown = progress.for_stderr()
    try:
        api.execute(job, shown)
    except KeyboardInterrupt:
        shown.note("Interrupted. Finished work is kept: run the same command to continue.")
        raise typer.Exit(130) from None
    ending.print_run(o.stored(job.out))


@app.command()
def demo(out: o.Out = "langvar-demo") -> None:
    """Compare eras of the US State of the Union addresses."""
    from langvar.demo import CREDIT, prepare

    job = prepare(out or "")
    print(CREDIT, flush=True)
    _execute(job)


@app.command("plan", help="Estimate a run's slices, storage, memory and time. Writes nothing.")
@app.command("run", help="Compare the slices of a corpus, or continue a run that was stopped.")
def _run_or_plan(
    context: typer.Context,
    inputs: o.Inputs = None,
    by: o.By = None,
    out: o.Out = None,
    text: o.Text = None,
    title: o.Title = None,
    time: o.Time = None,
    unit: o.Unit = None,
    id: o.Id = None,
    keep: o.Keep = None,
    join: o.Join = None,
    language: o.Language = None,
    format: o.Format = None,
    preset: o.Preset = None,
    scheduler: o.Scheduler = None,
    cores: o.Cores = None,
    until: o.Until = None,
    settings: o.Settings = None,
) -> None:
    if context.info_name == "run":
        _execute(o.load_job(**context.params))
        return
    # A plan needs no folder, but a job does.
    job = o.load_job(**{**context.params, "out": out or "langvar-plan"})
    from langvar.cli.estimates import print_estimate
    from langvar.runner.plan import estimate

    print_estimate(estimate(job))


@app.command()
def compare(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="VECTORS...", help="word2vec, GloVe or .vec files, one a slice."),
    ],
    out: o.Out = None,
    scheduler: o.Scheduler = None,
    cores: o.Cores = None,
    settings: o.Settings = None,
) -> None:
    """Compare vectors that were trained elsewhere. A file's stem names its slice."""
    from langvar.job import COMPARING

    _execute(o.load_job(inputs, settings, out=out, scheduler=scheduler, cores=cores, **COMPARING))


@app.command()
def export(
    run: o.Run,
    slice: Annotated[str, typer.Argument(metavar="SLICE")],
    file: Annotated[str, typer.Argument(metavar="FILE")],
    binary: Annotated[
        bool | None, typer.Option("--binary/--text", help="By default, binary for a .bin file.")
    ] = None,
    align_to: Annotated[
        str | None, o.text("SLICE", "Rotate the vectors onto this slice's.")
    ] = None,
) -> None:
    """Write a slice's vectors in word2vec's format, which gensim loads."""
    from langvar import api

    api.open(run).export(slice, file, binary=binary, align_to=align_to)
    print(f"Wrote {file}")


@app.command(cls=o.WithModel)
def shifts(
    context: typer.Context,
    run: o.Run,
    a: o.First = None,
    b: o.Second = None,
    within: o.Within = None,
    control_for: o.ControlFor = None,
    slices: Annotated[
        bool, typer.Option("--slices", help="The shifts between whole slices instead.")
    ] = False,
    words: Annotated[str | None, o.text("FILE", "Only these words or phrases, one a line.")] = None,
    phrases: o.Phrases = False,
    model: o.Model = None,
    top: o.Top = 30,
    csv: o.Csv = False,
    everything: Annotated[bool, typer.Option("--all", help="Show every row.")] = False,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Rank words by how their contexts shift: over all slices, for a pair, or within a group."""
    from langvar.analyses.shifts import findings
    from langvar.cli import answers, display
    from langvar.result.result import Result

    result = o.asked(context)
    if slices and (words or model or phrases):
        raise LangvarError(
            "--slices compares whole slices, so it takes no --words, --phrases or --model."
        )
    if slices:
        pairs = result.slice_pairs(a, b, within=within, client=scheduler)
        display.print_rows(pairs if csv else pairs.sort_values("shift", ascending=False), top, csv)
        return
    chosen: dict[str, Any] = {
        "words": words,
        "phrases": phrases,
        "model": model,
        "graded_words": top,
    }
    ranked = result.shifts(a, b, within=within, control_for=control_for, client=scheduler, **chosen)
    unit = ranked.attrs.get("unit", result.unit)
    if csv:
        display.print_csv(ranked)
    else:
        if a:
            answers.note_control(ranked)
        elif isinstance(result, Result) and not (within or control_for or phrases):
            ranked = findings.with_dates(o.stored(run), ranked)
        ranked = display.print_ranking(ranked, len(ranked) if everything else top)
    display.print_verdict(unit, ranked, sys.stderr if csv else None)


@app.command()
def words(
    run: o.Run,
    a: o.First = None,
    b: o.Second = None,
    within: o.Within = None,
    min_pairs: Annotated[
        int, typer.Option(metavar="N", min=1, help="Only words scored in at least N pairs.")
    ] = 1,
    stable: Annotated[
        bool, typer.Option("--stable", help="The words used most alike, less stop words.")
    ] = False,
    measure: Annotated[
        str | None, o.text("NAME", "Order by score, distance, procrustes or neighbours.")
    ] = None,
    stop_words: Annotated[str | None, o.text("FILE", "Words to leave out, one a line.")] = None,
    top: o.Top = 30,
    csv: o.Csv = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Show the words that are left out by default too.")
    ] = False,
) -> None:
    """Rank words as the Global Anchor paper does, from a model for each slice."""
    from langvar import api
    from langvar.analyses.distances.findings import has_verdict
    from langvar.analyses.words.queries import with_date_ranges
    from langvar.cli import display

    ranked = api.open(run).words(
        a,
        b,
        within=within,
        measure=measure,
        min_pairs=min_pairs,
        stable=stable,
        stop_words=stop_words,
    )
    if csv:
        display.print_csv(ranked)
    else:
        ranked, any_pairs = with_date_ranges(o.stored(run), ranked), everything or min_pairs > 1
        ranked = display.print_ranking(ranked, top, any_pairs, everything)
    if not has_verdict(o.stored(run)):
        print(
            "The slices' models had too little text for a verdict.",
            file=sys.stderr if csv else None,
        )
    elif not stable:
        display.print_verdict(o.stored(run).unit, ranked, sys.stderr if csv else None)


@app.command()
def explain(
    context: typer.Context,
    run: o.Run,
    word: Annotated[str, typer.Argument(metavar="WORD", help="Or a 'quoted phrase'.")],
    neighbours: Annotated[int, typer.Option(metavar="N", min=0, help="Nearest words.")] = 10,
    examples: Annotated[int, typer.Option(metavar="N", min=0, help="Sentences a slice.")] = 2,
    by: o.ViewBy = None,
    where: o.Where = None,
    mentions: o.Mentions = None,
    join: o.ViewJoin = None,
) -> None:
    """Show how each slice uses a word: its frequency, nearest words and example sentences."""
    from langvar.cli import display

    display.print_word(o.asked(context), o.stored(run), word, neighbours, examples)


@app.command()
def evaluate(
    run: o.Run,
    gold: Annotated[
        str, typer.Argument(metavar="GOLD", help="A word and one or more numbers on each line.")
    ],
    measure: Annotated[
        list[str] | None, o.text("NAME", "A word or term measure; all by default. Repeatable.")
    ] = None,
    rank: Annotated[
        list[int] | None, o.text("N", "A rank for nDCG; 30 and 50 by default. Repeatable.")
    ] = None,
    csv: o.Csv = False,
) -> None:
    """Score a run's rankings against labelled words: Pearson, Spearman and nDCG."""
    from langvar import api
    from langvar.cli import display

    scores = api.open(run).evaluate(gold, measures=measure, ranks=rank or (30, 50))
    if csv:
        display.print_csv(scores.assign(missing=scores["missing"].map(" ".join)))
    else:
        display.print_evaluation(scores)


@app.command()
def report(run: o.Run) -> None:
    """Rebuild a run's report.html, and print a paragraph of methods to paste."""
    from langvar import api
    from langvar.cli.display import plain

    location = api.write_report(o.stored(run))
    print(plain(api.open(run).methods), f"Report: {location}", sep="\n\n")


app.command(cls=o.WithModel)(senses)
app.command()(serve)
app.command()(clean)
app.add_typer(questions.app)
app.add_typer(phrase_commands)
