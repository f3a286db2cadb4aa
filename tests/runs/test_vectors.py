"""Vectors in and out, against files that gensim writes and reads."""

import gzip
import io
import pickle
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group
from sklearn.preprocessing import normalize

import langvar
from langvar.read.vectors import read_vectors

WORDS = ["Été", "007", "NA", '"', *(f"w{number}" for number in range(296))]


def keyed(matrix, words=WORDS):
    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(words, matrix)
    vectors.expandos["count"] = np.arange(len(words), 0, -1)
    return vectors


@pytest.fixture(scope="module")
def models():
    random = np.random.default_rng(0)
    base = random.normal(size=(300, 20))
    turned = (base + random.normal(0, 0.1, base.shape)) @ ortho_group.rvs(20, random_state=0)
    turned[40] = turned[41]
    wide = np.hstack([base, random.normal(size=(300, 13))])
    return {"1990": keyed(base), "2000": keyed(turned), "2010": keyed(wide[:280], WORDS[:280])}


@pytest.fixture(scope="module")
def files(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("vectors")
    models["1990"].save_word2vec_format(str(folder / "1990.vec"))
    models["2000"].save_word2vec_format(str(folder / "2000.bin.gz"), binary=True)
    models["2010"].save_word2vec_format(str(folder / "2010.txt"), write_header=False)
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def result(tmp_path_factory, files):
    return langvar.compare(files, out=tmp_path_factory.mktemp("out"))


def test_files_of_each_format_give_the_dense_distances(result, models):
    assert set(result.anchors) == set(WORDS[:280])
    for pair in result.distances.itertuples():
        E, F = (models[name].get_normed_vectors()[:280].astype(float) for name in (pair.a, pair.b))
        assert pair.anchor == pytest.approx(np.linalg.norm(E @ E.T - F @ F.T), rel=1e-5)
    assert result.distances[["jsd", "divergence"]].isna().all(axis=None)
    assert result.slices["tokens"].isna().all() and result.words()["count_a"].isna().all()
    assert result.words("1990", "2000")["word"][0] == WORDS[40]
    assert result.explain("Été")["neighbours"].map(len).tolist() == [10] * 3


@pytest.mark.parametrize("noise", [1, 0.05, 1e-4])
def test_wide_vectors_give_the_dense_distances_however_close_they_are(noise, tmp_path):
    """These are large enough for float32 products, which cannot resolve the closest pair."""
    random, words = np.random.default_rng(1), [f"w{number}" for number in range(700)]
    base = random.normal(0.2, 1, (700, 300))
    pair = [keyed(base + random.normal(0, noise, base.shape), words) for _ in range(2)]
    found = langvar.compare(dict(zip("ab", pair, strict=True)), out=tmp_path).distances.iloc[0]
    E, F = (normalize(model.vectors.astype(float)) for model in pair)
    assert found["anchor"] == pytest.approx(np.linalg.norm(E @ E.T - F @ F.T), rel=1e-5)
    aligned = F @ orthogonal_procrustes(F, E)[0]
    assert found["procrustes"] == pytest.approx(np.linalg.norm(E - aligned), rel=1e-5)


def test_objects_give_what_files_do(result, models, tmp_path):
    other = langvar.compare(models, out=tmp_path)
    np.testing.assert_allclose(other.distances["anchor"], result.distances["anchor"], rtol=1e-6)
    assert langvar.run(tmp_path / "job.toml").summary["tasks"]["import"] == {"run": 0, "reused": 3}
    assert set(
        langvar.compare({"../a": models["1990"], "b": models["2000"]}, out=tmp_path).slices["slice"]
    ) == {"../a", "b"}
    assert len(list((tmp_path / "inputs").iterdir())) == 3 + 2, "The earlier ones stay."


def test_the_command_says_that_controls_are_not_possible(command, files, tmp_path):
    ended = command("compare", *files, "--out", tmp_path)
    assert ended.returncode == 0 and "Controls are not possible" in ended.stderr
    assert "nearest" in command("explain", tmp_path, "w3").stdout
    assert "two or more" in command("compare", files[0], "--out", tmp_path).stderr
    assert (
        "need the text"
        in command("compare", *files, "--out", tmp_path, "--set", "controls=true").stderr
    )


@pytest.mark.parametrize("name", ["out.txt", "out.bin", "out.txt.gz"])
def test_gensim_loads_an_export(result, models, command, tmp_path, name):
    file = str(tmp_path / name)
    assert command("export", result.location, "2000", file).returncode == 0
    loaded = KeyedVectors.load_word2vec_format(file, binary=name.endswith("bin"))
    assert loaded.index_to_key == WORDS and np.array_equal(loaded.vectors, models["2000"].vectors)

    command("export", result.location, "2000", file, "--align-to", "1990")
    loaded = KeyedVectors.load_word2vec_format(file, binary=name.endswith("bin"))
    cosines = (loaded.get_normed_vectors() * models["1990"].get_normed_vectors()).sum(axis=1)
    assert np.flatnonzero(cosines < 0.95).tolist() == [40]


def test_without_gensim_vectors_are_exported_and_the_rest_says_why_not(
    result, models, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "gensim", None)
    result.export("2000", tmp_path / "out.txt")
    words, *numbers = np.loadtxt(tmp_path / "out.txt", str, skiprows=1, unpack=True)
    assert words.tolist() == WORDS
    assert np.array_equal(np.array(numbers, np.float32).T, models["2000"].vectors)
    with pytest.raises(langvar.LangvarError, match=r"needs gensim.*result\.export"):
        result.vectors("2000")
    with pytest.raises(langvar.LangvarError, match=r"needs gensim.*train\.engine=simd"):
        langvar.run(tmp_path / "out.txt", by="file", out=tmp_path / "o", train={"engine": "gensim"})
    with pytest.raises(langvar.LangvarError, match="Cannot write"):
        result.export("2000", tmp_path / "absent" / "out.txt")


def read(content):
    return read_vectors(io.BytesIO(content), "f.txt")


def test_untidy_files():
    found = read(b"\xef\xbb\xbfa 1 2 \r\n. . . 3 4\r\n\r\na 5 6\nnil\t0\t0\n\xff 7e0  8")
    assert found.words == ["a", ". . .", "\\xff"]
    assert found.matrix.tolist() == [[1, 2], [3, 4], [7, 8]]
    assert found.dropped == {"repeated word": 1, "empty": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 3\n", "line 2: expected a word and 2 numbers"),
        (b"a 1 2\nb 0.5 4 5\n", "line 2"),
        (b"2 2\na 1 2\nb 0,5 1\n", "line 3"),
        (b"3 2\na 1 2\n", "promises 3"),
        (b"a 1 nan\n", "'a' is not finite"),
        (b"1 2\na \x00\x00\x80\x3f\x00", "ends inside a vector"),
        (gzip.compress(b"a 1 2\n" * 99, mtime=0)[:-9], "damaged"),
        (pickle.dumps({}), "pickle"),
        (b"", "line 1"),
    ],
)
def test_bad_files_are_explained(content, message):
    with pytest.raises(langvar.LangvarError, match=rf"f\.txt.*{message}"):
        read(content)


@given(st.lists(st.sampled_from([b"1", b"2", b" ", b"\n", b"a", b".", b"\x00", b"-", b"\r"])))
def test_any_bytes_give_vectors_or_a_message(parts):
    try:
        found = read(b"".join(parts))
    except langvar.LangvarError:
        return
    assert len(set(found.words)) == len(found.matrix) and np.isfinite(found.matrix).all()
