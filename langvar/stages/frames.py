"""A pandas or Dask DataFrame as a job's input. Workers read it from the run's folder."""

from typing import Any

import pandas as pd
import pyarrow as pa
from msgspec import structs

from langvar.errors import LangvarError
from langvar.filesystem import locate
from langvar.read import join_table, units
from langvar.read.fields import find
from langvar.read.source import Source
from langvar.store.folder import Folder
from langvar.store.inputs import new_input_folder, store_input


def store_frame(folder: Folder, frame: Any, source: Source, client: Any) -> str:
    """Write the frame as Parquet, and give its location. A named index becomes a field."""
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    if len(set(map(str, frame.columns))) < len(frame.columns):
        raise LangvarError("The DataFrame has two columns of one name. Rename or drop one.")
    frame = _with_hashed_units(frame.rename(columns=str), source)
    if isinstance(frame, pd.DataFrame):
        columns = {name: _column(values) for name, values in frame.items()}
        return store_input(folder, pa.table(columns))
    location = new_input_folder(folder)
    frame.to_parquet(
        location,
        write_index=False,
        filesystem=locate(location)[0],
        compute_kwargs={} if client is None else {"scheduler": client},
    )
    return location


def _with_hashed_units(frame: Any, source: Source) -> Any:
    """The copy in the run's folder names no unit, unless the job needs that column otherwise."""
    # Any of a joined table's columns may turn out to be its key.
    keys = join_table.read(source)[0].names if source.join else []
    unit, *others = (
        given and find([given], list(frame.columns))
        for given in (source.unit, source.text, *structs.replace(source, unit=None).named, *keys)
    )
    if not unit or unit in others or "*" in source.keep:
        return frame
    if isinstance(frame, pd.DataFrame):
        return frame.assign(**{unit: _hashed(frame[unit])})
    return frame.assign(**{unit: frame[unit].map_partitions(_hashed, meta=(unit, "string"))})


def _hashed(values: pd.Series) -> pd.Series:
    return pd.Series(units.hashed(values), values.index, "string", values.name)


def _column(values: pd.Series) -> pa.Array:
    """Periods, intervals and columns of mixed types go as the text that they print as."""
    kind = values.dtype.categories.dtype if values.dtype == "category" else values.dtype
    if not isinstance(kind, pd.PeriodDtype | pd.IntervalDtype):
        try:
            return pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeError):
            pass
    texts = [str(value).encode(errors="replace") for value in values]
    return pa.array(texts, pa.large_string(), mask=values.isna().to_numpy())
