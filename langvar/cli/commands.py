"""The commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from langvar.cli import options as o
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
    from langvar.cli import display, progress

    shown = progress.for_stderr()
    try:
        result = api.execute(job, shown)
    except KeyboardInterrupt:
        shown.note("Interrupted. Finished work is kept: run the same command to continue.")
        raise typer.Exit(130) from None
    display.print_result(result)


@app.command()
def demo(out: o.Out = "langvar-demo") -> None:
    """Compare eras of the US State of the Union addresses."""
    from langvar.demo import CREDIT, prepare

    job = prepare(out or "")
    print(CREDIT, flush=True)
    _execute(job)


@app.command()
def run(
    inputs: o.Inputs = None,
    by: o.By = None,
    out: o.Out = None,
    text: o.Text = None,
    title: o.Title = None,
    time: o.Time = None,
    format: o.Format = None,
    preset: o.Preset = None,
    scheduler: o.Scheduler = None,
    cores: o.Cores = None,
    until: o.Until = None,
    settings: o.Settings = None,
) -> None:
    """Compare the slices of a corpus. The same command continues a run that was stopped."""
    _execute(o.load_job(**locals()))


@app.command()
def report(run: o.Run) -> None:
    """Rebuild a run's report.html."""
    from langvar import api

    print(f"Report: {api.write_report(api.open(run))}")
