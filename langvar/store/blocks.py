"""Files of blocks. A block is a table that can be fetched and checked by itself.

Parquet would have each reader fetch a footer, and all of a dictionary.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
from msgspec import Struct

from langvar.store.folder import Folder
from langvar.store.outputs import checked


class Block(Struct, array_like=True, gc=False):
    #: The names of its first and last slice.
    first: str
    last: str
    #: Its bytes in the file: an Arrow stream of its compressed columns, and one of the others.
    start: int
    stop: int
    checksum: int


def write(
    folder: Folder, name: str, tables: Iterable[pa.RecordBatch], uncompressed: list[str]
) -> list[Block]:
    """Store tables that are ordered by their column `slice`. The named columns come back last."""
    blocks, start = [], 0
    with folder.replacing(name) as file:
        for table in tables:
            sink = pa.BufferOutputStream()
            _write_stream(sink, table.drop_columns(uncompressed), pa.Codec("zstd", 1))
            _write_stream(sink, table.select(uncompressed), None)
            content = memoryview(sink.getvalue())
            file.write(content)
            first, last = table["slice"][0].as_py(), table["slice"][-1].as_py()
            blocks.append(Block(first, last, start, start + len(content), zlib.crc32(content)))
            start += len(content)
    return blocks


def _write_stream(sink: pa.NativeFile, table: pa.RecordBatch, codec: pa.Codec | None) -> None:
    options = pa.ipc.IpcWriteOptions(compression=codec, use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as stream:
        stream.write_batch(table)


def read(
    folder: Folder, attempt_dir: str, name: str, blocks: Sequence[Block]
) -> Iterator[pa.RecordBatch]:
    """Blocks that follow each other in an output's file, fetched in one request."""
    options, start = pa.ipc.IpcReadOptions(use_threads=False), blocks[0].start
    with checked(folder, attempt_dir, pa.ArrowInvalid):
        fetched = memoryview(folder.read_range(f"{attempt_dir}/{name}", start, blocks[-1].stop))
        for block in blocks:
            content = fetched[block.start - start : block.stop - start]
            verify(content, block.checksum)
            source = pa.BufferReader(content)
            (first,) = pa.ipc.open_stream(source, options=options)
            (second,) = pa.ipc.open_stream(source, options=options)
            names = first.column_names + second.column_names
            yield pa.record_batch(first.columns + second.columns, names)


def verify(content: bytes | memoryview, checksum: int) -> None:
    if zlib.crc32(content) != checksum:
        raise pa.ArrowInvalid("a checksum does not match")
