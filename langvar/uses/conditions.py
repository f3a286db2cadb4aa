"""`--where`: a condition on one field. It is parsed, and never evaluated as code."""

import csv
import fnmatch
import math
import operator
import re
from dataclasses import dataclass

from langvar.errors import LangvarError
from langvar.read.slicing.periods import extent
from langvar.read.slicing.slicer import as_level
from langvar.uses.fields import DocumentField, DocumentFields

_FORM = re.compile(r"\s*([^=!<>]+?)\s*(==?|!=|<=?|>=?)\s*([^=<>\s].*?)\s*", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
#: Times are fractions of years, so ends that meet may differ by this much.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Condition:
    given: str
    field: DocumentField
    sign: str
    #: The values to match, or the one to compare with.
    items: tuple[str, ...]

    def holds(self, value: str) -> bool | None:
        """None if the value does not tell: it is empty, no number, or a time that is too coarse."""
        if not value:
            return None
        if self.sign in _ORDERS:
            return _in_order(value, self.sign, self.items[0])
        found = [matches(value, item) for item in self.items]
        if None in found and not any(found):
            return None
        return any(found) != (self.sign == "!=")


def parse_condition(given: str, fields: DocumentFields) -> Condition:
    if not (found := _FORM.fullmatch(given)):
        raise LangvarError(
            f"Cannot read the condition {given!r}. Give a field, one of = != < <= > >=, and a "
            "value, as in 'party=PP,Vox' or 'year>=2015'. In a shell, put quotes around it."
        )
    name, sign, values = found.groups()
    quote = "'" if values.startswith("'") else '"'
    (cells,) = csv.reader([values.replace("\n", " ")], quotechar=quote, skipinitialspace=True)
    items = tuple(filter(None, map(as_level, cells)))
    is_bound = len(items) == 1 and (number(items[0]) is not None or extent(items[0]))
    if not items or (sign in _ORDERS and not is_bound):
        raise LangvarError(
            f"In {given!r}, {sign} takes one number or one time, such as 40, 2015 or 2015-03-21. "
            "Give each condition its own --where."
        )
    return Condition(given, fields[name], sign, items)


def number(text: str) -> float | None:
    try:
        return value if math.isfinite(value := float(text)) and "_" not in text else None
    except ValueError:
        return None


def matches(value: str, item: str) -> bool | None:
    """As written, as a pattern, as a number, or as a time within a period.

    >>> matches("cs.CL", "cs.*"), matches("7.0", "7"), matches("007", "7")
    (True, True, False)
    >>> matches("2015-03", "2010s"), matches("2015", "2015-03"), matches("2014", "2015-03")
    (True, None, False)
    """
    if item in (value, re.sub(r"\.0+$", "", value)) or fnmatch.fnmatchcase(value, item):
        return True
    if not (extent(value) and extent(item)):
        return False
    after, before = (_in_order(value, sign, item) for sign in (">=", "<="))
    return False if False in (after, before) else after and before


def _in_order(value: str, sign: str, bound: str) -> bool | None:
    """
    >>> _in_order("9", "<", "10"), _in_order("2015-12", "<=", "2015")
    (True, True)
    >>> _in_order("2010s", ">=", "2015"), _in_order("many", ">", "3")
    (None, None)
    """
    if (first := number(value)) is not None and (second := number(bound)) is not None:
        return _ORDERS[sign](first, second)
    own, limit = extent(value), extent(bound)
    if not (own and limit):
        return None
    edge = limit[sign in (">", "<=")]
    is_before, is_after = own[1] <= edge + _ROUNDING, own[0] >= edge - _ROUNDING
    return None if is_before == is_after else is_after == sign.startswith(">")
