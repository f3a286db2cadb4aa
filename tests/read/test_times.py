import datetime
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from langvar.errors import LangvarError
from langvar.read import discovery
from langvar.read.slicing.slicer import arrange
from langvar.read.slicing.times import AMBIGUOUS, BAD, MISSING, Clock, MixedOrders
from tests.read.reader import lines, load, seeded, source, write

SPELLINGS = [
    "%Y-%m-%d",
    "%Y/%m/%d %H:%M",
    "%Y-%m-%dT%H:%M:%S.%f+05:30",
    "%Y%m%d",
    "%Y%m%dT%H%M%SZ",
    "%Y年%m月%d日",
    "%d %B %Y",
    "%b %d, %Y %I:%M %p",
    "%d-%b-%Y",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%a %b %d %H:%M:%S +0000 %Y",
]
MOMENTS = st.datetimes(datetime.datetime(1700, 1, 1), datetime.datetime(2200, 1, 1))


def day(moment):
    return int(moment.strftime("%Y%m%d"))


def days(values, time_format=None, precise=True):
    return Clock(time_format, precise).days(values).tolist()


@seeded
@given(MOMENTS)
def test_usual_spellings(moment):
    assert days([moment.strftime(form) for form in SPELLINGS]) == [day(moment)] * len(SPELLINGS)
    assert days([moment.strftime("%d.%m.%Y")], "day-first") == [day(moment)]
    assert days([moment.strftime("%m/%d/%Y %H:%M")], "month-first") == [day(moment)]
    assert days([moment.strftime("week day %j of %Y")], "week day %j of %Y") == [day(moment)]


@seeded
@given(MOMENTS)
def test_seconds_since_1970_in_any_unit(moment):
    seconds = (moment - datetime.datetime(1970, 1, 1)) // datetime.timedelta(seconds=1)
    assert days([seconds], "seconds") == days([seconds * 1000], "milliseconds") == [day(moment)]
    if abs(seconds) >= 1e8:
        values = [seconds, str(seconds), seconds + 0.5, seconds * 1000, seconds * 10**9]
        assert days(values) == days([*values, None])[:-1] == [day(moment)] * 5


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1990, "1990", 1990.0, " 1990.0 ", "1990Q3"], 19900000),
        (["2015-03", "03/2015", "Mar 2015", 201503, "2015.03"], 20150300),
        ([None, "", "NA", float("nan")], MISSING),
        (["2015-02-30", "3/4/15", 41702, 15, True, "soon", "1990-1995", [1], float("inf")], BAD),
        (["01/02/2024"], AMBIGUOUS),
    ],
)
def test_partial_missing_and_unreadable_times(values, expected):
    assert days(values) == [days([value])[0] for value in values] == [expected] * len(values)


def test_the_order_of_day_and_month_is_learned_but_never_guessed(tmp_path):
    assert days(["01/02/2024", "13/02/2024"]) == [20240201, 20240213]
    assert days(["01/02/2024", "02/13/2024"]) == [20240102, 20240213]
    with pytest.raises(MixedOrders):
        days(["01/02/2024", "02/13/2024", "13/02/2024"])
    path = write(tmp_path / "a.csv", "date,text\n01/02/2024,hi\n")
    assert load(path, "year").rows == [("2024", "hi")]
    with pytest.raises(LangvarError, match=r"record 1.*01/02/2024.*time_format=day-first"):
        load(path, "month")


def dated(tmp_path, form, dates):
    """A file of 1.2 MB, which is read in several blocks or ranges."""
    records = [{"date": date, "text": "word " * 400} for date in dates]
    path = tmp_path / f"a.{form}"
    table = "date,text\n" + "".join(f"{r['date']},{r['text']}\n" for r in records)
    if form == "parquet":
        pq.write_table(
            pa.Table.from_pylist(records),
            path,
            row_group_size=100,
            compression="none",
            use_dictionary=False,
        )
    elif form == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("other.csv", "date,text\n12/31/2015,\n")
            archive.writestr("a.csv", table)
    else:
        write(path, table if form == "csv" else lines(records))
    return path


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet", "zip"])
@pytest.mark.parametrize("at", [0, 300, 600])
def test_the_order_is_the_files_wherever_it_shows(tmp_path, monkeypatch, form, at):
    monkeypatch.setattr(discovery, "RANGE", 250_000)
    dates = ["01/03/2015"] * 600
    dates.insert(at, "25/03/2015")
    outcome = load(dated(tmp_path, form, dates), "month")
    assert [name for name, _ in outcome.rows] == ["2015-03"] * 601
    assert (len(outcome.input_groups) > 2) == (form in ("jsonl", "parquet"))
    dates.insert(600 - at, "03/25/2015")
    with pytest.raises(LangvarError, match="day first and some the month"):
        load(dated(tmp_path, form, dates), "month")
    assert len(load(dated(tmp_path, form, dates), "year").rows) == 602


def test_digits_are_not_taken_for_another_kind_of_time(tmp_path):
    others = [150301, "150301", 250312, 122505, 2015030112, "201503011230", "201503011200"]
    assert days(others) == [BAD] * len(others)
    assert days(["150301"], "%y%m%d") == [20150301]
    assert days([199003, 175006, 201503011230], "milliseconds")[2] == 19760521
    assert days([199003, 175006]) == [19900300, 17500600]
    for date, doubtful in ("200103", True), ("201503", False):
        outcome = load(write(tmp_path / "a.csv", f"date,text\n{date},x\n"), "month")
        assert outcome.rows == [(f"{date[:4]}-03", "x")]
        assert ("%y%m%d" in outcome.warnings) == doubtful


@seeded
@given(st.lists(st.text("0123456789-/.:, tTez+٣²may") | st.floats() | st.integers() | st.none()))
def test_any_value_gives_a_real_day_or_a_code(values):
    for found in days(values):
        if found not in (MISSING, BAD, AMBIGUOUS):
            datetime.date(found // 10_000, found // 100 % 100 or 1, found % 100 or 1)


DATES = ["1949-12-31", "1950-01-01", "1974-07-01", "1975-01-01"]


@pytest.mark.parametrize(
    ("by", "keys", "names"),
    [
        ("year", {}, ["1949", "1950", "1974", "1975"]),
        ("decade", {}, ["1940s", "1950s", "1970s", "1970s"]),
        ("month", {}, ["1949-12", "1950-01", "1974-07", "1975-01"]),
        ("time", {"span": 25}, ["1925-1949", "1950-1974", "1950-1974", "1975-1999"]),
        ("date", {"span": "6m", "include": ("1974*",)}, ["1974-07..1974-12"]),
        ("time", {"edges": (1950, 1974, 1975)}, ["1950-1973", "1974"]),
        ("time", {"edges": (1950, "1974-07-02")}, ["1950-01-01..1974-07-01"] * 2),
        ("year", {"include": ("19[57]*",), "exclude": ("1974",)}, ["1950", "1975"]),
        ("year", {"chosen": frozenset({"1949"})}, ["1949"]),
    ],
)
def test_periods(tmp_path, by, keys, names):
    path = write(tmp_path / "a.jsonl", lines({"date": date, "text": "x"} for date in DATES))
    assert [name for name, _ in load(path, by, **keys).rows] == names


def test_years_of_two_digits_are_never_in_the_future(tmp_path):
    path = write(tmp_path / "a.csv", "date,text\n3/21/68,x\n3/21/05,y\n")
    guessed = load(path, "year", time_format="%m/%d/%y")
    assert guessed.rows == [("1968", "x"), ("2005", "y")] and "latest_year" in guessed.warnings
    told = load(path, "year", time_format="%m/%d/%y", latest_year=1904)
    assert (told.rows, told.warnings) == ([("1868", "x"), ("1805", "y")], "")


def test_a_field_wins_and_a_year_is_no_month(tmp_path):
    path = write(tmp_path / "a.csv", "decade,year,text\nfifties,1987,x\n")
    assert load(path, "decade").rows == [("fifties", "x")]
    with pytest.raises(LangvarError, match="'1987' in 'year' has no month"):
        load(path, "month")


@pytest.mark.parametrize(
    ("by", "names", "midpoints"),
    [
        ("year", ["999", "1950"], [999.5, 1950.5]),
        ("decade", ["1950", "1960"], [1955, 1965]),
        ("era", ["1900-1949", "1950s"], [1925, 1955]),
        ("file", ["RC_2014-12", "RC_2015-01"], [2015 - 1 / 24, 2015 + 1 / 24]),
        ("room", ["101", "102"], None),
        ("kind", ["2", "007", "1950", "a9", "A10"], None),
    ],
)
def test_arrange(by, names, midpoints):
    assert arrange(reversed(names), source(by)) == (names, pytest.approx(midpoints))
