"""`langvar clean`."""

from langvar.cli import options as o


def clean(run: o.Run) -> None:
    """Delete earlier jobs, and work that the result does not use."""
    from rich.filesize import decimal

    from langvar.cli import progress
    from langvar.filesystem import absolute
    from langvar.runner import tidying
    from langvar.store.folder import Folder

    freed = tidying.clean(Folder(absolute(run)), progress.for_stderr().note)
    if freed.size:
        print(
            f"Freed {decimal(freed.size)}: {freed.models:,} model(s), {freed.jobs:,} job(s) "
            "and other work that the current result does not use."
        )
    else:
        print("Nothing to free: the current result uses all the stored work.")
