import pytest

from langvar.read.cleaning import latex
from langvar.tokens import BREAK
from tests.read.reader import lines, load, write


@pytest.mark.parametrize(
    ("by", "names"),
    [
        ("category", ["cs.CL", "hep-ph"]),
        ("group", ["cs", "hep-ph"]),
        ("month", ["2007-04", "2007-04"]),
        ("id", ["0704.0010", "0704.0010"]),
    ],
)
def test_the_snapshot(tmp_path, by, names):
    paper = {
        "id": "0704.0010",
        "title": "A $k$ long\n  title",
        "abstract": "  We \\emph{show}\nit.\n",
        "versions": [{"created": f"Mon, 2 Apr {year} 19:18:42 GMT"} for year in (2007, 2012)],
        "update_date": "2019-01-01",
    }
    records = [{**paper, "categories": names} for names in ("cs.CL math.CO", "hep-ph")]
    outcome = load(write(tmp_path / "snapshot.json", lines(records)), by)
    assert outcome.rows == [(name, f"A long title{BREAK}We show it.") for name in names]
    assert outcome.titles == ["A long title"] * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"a $x_{\$}$ b $$y$$ c \(z\) d \[w\] e", "a b c d e"),
        (
            r"Bal\'azs, Erd\H{o}s, Fran\c cois, na\"{\i}ve, {\o}re",
            "Balázs, Erdős, François, naïve, øre",
        ),
        (r"{\it in situ} \textbf{bold}\\next 5\% hy\-phen", "in situ bold next 5% hyphen"),
        (r"see~\citep[p. 3]{key} \href{http://x.org}{code} at https://x.org/y", "see code at"),
        (r"so \begin{equation*} a=b \end{equation*} holds", "so holds"),
        (r"costs $5 million or $6 million", "costs $5 million or $6 million"),
        (r"\cal \under \rho word", "word"),
    ],
)
def test_latex(text, expected):
    assert latex.strip(text) == expected
