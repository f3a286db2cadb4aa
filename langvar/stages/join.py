"""`--join`: handing the table to the workers, and saying which records found no row in it."""

from msgspec import structs

from langvar.errors import LangvarError, listing
from langvar.read import join_table
from langvar.read.batch import Tally
from langvar.read.files.groups import InputGroup
from langvar.read.source import Source
from langvar.stages.context import Context
from langvar.store.inputs import store_input, stored_input


def shared_source(context: Context, input_groups: list[InputGroup]) -> Source:
    """The job's source. Its table is copied to the run's folder, which every worker can read.

    The copy is named for its content, so a change to the table changes the digests.
    """
    source = join_table.attach(context.job.source, input_groups)
    if source.joined is None:
        return source
    copy = store_input(context.folder, source.joined.rows)
    context.used_dirs.update(filter(None, [stored_input(context.folder, copy)]))
    return structs.replace(source, joined=structs.replace(source.joined, rows=copy))


def report(context: Context, source: Source, tally: Tally) -> None:
    if source.joined is None or not tally.unmatched:
        return
    count = sum(tally.unmatched.values())
    commonest = sorted(tally.unmatched.items(), key=lambda item: (-item[1], item[0]))
    keys = [f"{key} ({records:,})" for key, records in commonest if key]
    message = (
        f"{count:,} of {tally.read:,} records found no row in {source.join}. Their "
        f"{source.joined.key} is {listing(keys, 20)}{', among others' * ('' in tally.unmatched)}."
    )
    if count == tally.read:
        raise LangvarError(
            f"{message} Spell the table's key as the records do, or name another with "
            "--set read.join_key=COLUMN."
        )
    context.warn(f"{message} Add rows for them, or they have none of the table's columns.")
