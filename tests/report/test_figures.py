"""The figures of a result, checked against its tables."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from langvar.errors import LangvarError
from tests.report.reader import MOVED, NAMES


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_a_clustered_heatmap_keeps_each_value_with_its_labels(runs):
    result = runs("localized")
    ax = result.plot_heatmap("cosine_distance").axes[0]
    names, cells = texts(ax.get_yticklabels()), ax.images[0].get_array()
    assert names == texts(ax.get_xticklabels()) and len(ax.lines) == 3
    for pair in result.fields.itertuples():
        assert cells[names.index(pair.a), names.index(pair.b)] == pair.cosine_distance


def test_the_map_follows_time(runs):
    result = runs("years")
    ax = result.plot_map().axes[0]
    assert np.array_equal(ax.lines[0].get_xydata(), result.slices[["x", "y"]])
    assert texts(ax.texts) == [str(year) for year in range(2000, 2004)]


def test_profiles(runs):
    result = runs("years")
    divergence, chance = result.plot_profile("2000", "divergence").axes[0].lines[:2]
    pairs = result.distances.query("a == '2000'")
    assert list(divergence.get_ydata()[1:]) == list(pairs["divergence"])
    assert list(chance.get_ydata()[1:]) == list(pairs["chance"])

    result = runs("localized")
    ax = result.plot_profile("cs.CL", "jaccard_distance").axes[0]
    bars = dict(zip(texts(ax.get_yticklabels()), ax.containers[0].datavalues, strict=True))
    assert bars == dict(result.fields.query("a == 'cs.CL'").set_index("b")["jaccard_distance"])


def test_a_course_on_given_axes(runs):
    result, figure = runs("years"), Figure()
    left, right = figure.subplots(1, 2)
    assert result.plot_course(MOVED, ax=right) is figure and not left.lines
    path = result.course(MOVED)[1:]
    assert list(right.lines[0].get_ydata()[1:]) == list(path["shift"])
    assert set(right.collections[0].get_paths()[0].vertices[:, 1]) == {*path["low"], *path["high"]}

    result = runs("imported")
    line = result.plot_course(MOVED).axes[0].lines[0]
    assert list(line.get_ydata()[1:]) == list(result.course(MOVED)["from_first"][1:])


def test_terms_lie_where_the_table_says(runs):
    result = runs("localized")
    ax = result.plot_terms("T3W0").axes[0]
    expected = result.term_slices.query("term == 't3w0'")[["x", "y"]]
    assert texts(ax.texts) == ["t3w0"] * 4
    assert np.array_equal([marks.get_offsets()[0] for marks in ax.collections[1::2]], expected)
    assert len(set(texts(result.plot_terms().axes[0].texts))) == 4


@pytest.mark.filterwarnings("ignore:Glyph", "ignore:Matplotlib currently does not support")
def test_names_that_are_broken_mathtext_are_saved(runs, tmp_path):
    result = runs("names")
    figures = result.plot_heatmap(), result.plot_map(), result.plot_profile(NAMES[1])
    starts = {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG"}
    for figure, (ending, start) in zip(figures, starts.items(), strict=True):
        figure.savefig(tmp_path / f"figure.{ending}")
        assert (tmp_path / f"figure.{ending}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    "kind, method, argument, message",
    [
        ("names", "plot_heatmap", "divergence", "Choose from shift, anchor, procrustes"),
        ("names", "plot_course", MOVED, "not times"),
        ("years", "plot_profile", "1999", "set aside"),
        ("years", "plot_terms", None, "no terms"),
        ("localized", "plot_terms", "t3w0x", "Did you mean 't3w0'"),
        ("separate-cbow", "plot_terms", None, "no common axes"),
    ],
)
def test_what_cannot_be_drawn_says_why(runs, kind, method, argument, message):
    with pytest.raises(LangvarError, match=message):
        getattr(runs(kind), method)(argument)
