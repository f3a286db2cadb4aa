"""A sheet of uses that someone has coded, however their spreadsheet saved it."""

import os
import re
from collections import Counter, defaultdict
from typing import Any

from langvar.errors import LangvarError, listing
from langvar.read import join_table

#: The columns of a sheet that are read back.
USE, SENSE = "use", "sense"
_ID = re.compile("u[0-9a-f]{16}")


def use_ids(orders: Any) -> list[str]:
    """The letter keeps a spreadsheet from taking one for a number."""
    return [f"u{order:016x}" for order in map(int, orders)]


def read_codes(sheet: Any) -> dict[int, str]:
    """By each coded use's `order`, from a file or a DataFrame. Rows with no code are left out.

    Codes that differ only in case or spaces are one, and so are 1 and 1.0.
    """
    name = "The DataFrame" if hasattr(sheet, "columns") else os.fspath(sheet)
    columns = {key.strip().casefold(): own for key, own in join_table.cells(sheet).items()}
    if not {USE, SENSE} <= columns.keys():
        raise LangvarError(
            f"{name} needs the columns {USE} and {SENSE}, and has {listing([*columns]) or 'none'}. "
            "Code a sheet from `langvar senses --sample`, and keep its first row."
        )
    codes: dict[int, str] = {}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for row, (use, code) in enumerate(zip(columns[USE], columns[SENSE], strict=True), 2):
        code = re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(code.split()))
        if not code:
            continue
        if not _ID.fullmatch(use := use.strip().lower()):
            raise LangvarError(
                f"{name}, row {row:,}: {use!r} is not the id of a use. Leave the column {USE} as "
                "it was written."
            )
        if codes.setdefault(int(use[1:], 16), code.casefold()) != code.casefold():
            raise LangvarError(f"{name}, row {row:,}: {use} has another code above. Keep one.")
        spellings[code.casefold()][code] += 1
    if len(spellings) < 2:
        found = f"only the code {listing([*spellings])}" if spellings else "no codes"
        raise LangvarError(f"{name} has {found} in its column {SENSE}. Code two senses or more.")
    return {order: spellings[code].most_common(1)[0][0] for order, code in codes.items()}
