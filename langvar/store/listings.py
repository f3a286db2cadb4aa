"""`tokens/listings/`: the files that a job read, so that its tokens are found without them."""

import msgspec
from msgspec import Struct

from langvar.hashing import digest
from langvar.job import Job, rebased
from langvar.read.files.groups import InputGroup
from langvar.store.folder import Folder

_LISTINGS = "tokens/listings"


class InputListing(Struct, frozen=True):
    groups: list[InputGroup]
    #: About files that were passed over.
    warnings: list[str]

    @property
    def stamps(self) -> dict[str, str]:
        """By location, each file's time of modification or ETag."""
        ranges = (one for group in self.groups for one in group.file_ranges)
        return {one.location: one.stamp.partition("/")[0] for one in ranges}


def _place(job: Job) -> str:
    inputs = rebased({"inputs": job.inputs}, job.out, ".")
    return f"{_LISTINGS}/{digest(inputs, job.source)}"


def write_listing(folder: Folder, job: Job, listing: InputListing) -> str:
    """Gives the folder that it is in."""
    folder.write(f"{_place(job)}/listing.json", msgspec.json.encode(listing))
    return _place(job)


def read_listing(folder: Folder, job: Job) -> InputListing | None:
    """What was last read for these inputs, by a job that read and sliced them as this one does."""
    try:
        stored = folder.read(f"{_place(job)}/listing.json")
        return msgspec.json.decode(stored or b"", type=InputListing)
    except msgspec.DecodeError:
        return None
