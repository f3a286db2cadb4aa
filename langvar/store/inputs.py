"""`inputs/`: a corpus that came from memory, kept so that `job.toml` repeats the run."""

import hashlib

import pyarrow as pa
import pyarrow.parquet as pq

from langvar.store.folder import Folder
from langvar.store.run import Summary, check_usable, write_summary

_INPUTS = "inputs"


def store_input(folder: Folder, table: pa.Table) -> str:
    """Write a table of records into the run's folder, and give its location."""
    if check_usable(folder) is None:
        write_summary(folder, Summary())
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    content = sink.getvalue().to_pybytes()
    name = hashlib.blake2b(content, digest_size=10).hexdigest() + ".parquet"
    if name not in folder.children(_INPUTS):  # Writing it again would make it look changed.
        folder.write(f"{_INPUTS}/{name}", content)
    return folder.url(f"{_INPUTS}/{name}")


def is_stored_input(folder: Folder, location: str) -> bool:
    return location.startswith(folder.url(_INPUTS) + "/")
