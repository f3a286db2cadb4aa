import tomllib

import pytest

from langvar import LangvarError, job

BASE = {"inputs": "/in", "by": "year", "out": "/out"}


def load(*settings):
    return job.load(None, BASE | dict(map(job.parse_setting, settings)))


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("arxiv", (50, 5, 3, 3, 5)),
        ("reddit", (50, 5, 3, 3, 5)),
        ("google-books", (300, 5, 100, 4, 15)),
        ("coha", (100, 5, 10, 4, 15)),
    ],
)
def test_presets_are_the_papers(preset, expected):
    loaded = load(f"preset={preset}")
    train = loaded.train
    assert (
        train.vector_size,
        train.window,
        train.min_count,
        train.negative,
        train.epochs,
    ) == expected
    assert not loaded.controls and loaded.tokens.duplicates == "keep"


def test_flags_override_the_file_which_overrides_the_preset(tmp_path):
    file = tmp_path / "job.toml"
    file.write_text(
        'inputs = ["a/*.txt"]\nby = "file"\nout = "o"\npreset = "coha"\n'
        "[train]\nepochs = 2\nwindow = 9"
    )
    loaded = job.load(file, {"train": {"window": 3}})
    assert (loaded.train.vector_size, loaded.train.epochs, loaded.train.window) == (100, 2, 3)
    assert loaded.inputs == (str(tmp_path / "a/*.txt"),)


def test_a_stored_job_is_the_same_job(tmp_path):
    loaded = load("preset=coha", "slices.edges=1990,2000-06-01", "by=time", "compare.anchors=['a']")
    (tmp_path / "job.toml").write_text(loaded.to_toml())
    assert job.load(tmp_path / "job.toml", {}) == loaded
    assert tomllib.loads(loaded.to_toml())["train"]["vector_size"] == 100


def test_values_are_read_as_people_write_them():
    loaded = load("slices.include=NA,007", "slices.exclude=[1990]", "slices.tokens=1e6", "by=2020")
    assert loaded.slices.include == ("NA", "007")
    assert (loaded.slices.exclude, loaded.slices.tokens, loaded.by) == (("1990",), 10**6, "2020")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("train.epocs=3", "Did you mean 'train.epochs'"),
        ("vector_size=3", "Did you mean 'train.vector_size'"),
        ("train.epochs=0", "train.epochs cannot be 0.*>= 1"),
        ("train.epochs=many", "train.epochs cannot be 'many'"),
        ("train.engine=fast", "gensim, simd"),
        ("until=later", "distances, tokens, vectors"),
        ("preset=papers", "arxiv, reddit"),
        ("scheduler=thread", "not a scheduler"),
        ("controls", "KEY=VALUE"),
        ("out=s3://key:secret@bucket/run", "holds credentials"),
    ],
)
def test_bad_settings_are_explained(setting, message):
    with pytest.raises(LangvarError, match=message) as caught:
        load(setting)
    assert "secret@" not in str(caught.value)


def test_bad_files_are_named(tmp_path):
    file = tmp_path / "job.toml"
    with pytest.raises(LangvarError, match=r"job\.toml: No such file"):
        job.load(file, {})
    file.write_text("by = 'year'\nout = ")
    with pytest.raises(LangvarError, match=r"job\.toml is not valid TOML"):
        job.load(file, {})
    file.write_text("[slice]\ntop = 3")
    with pytest.raises(LangvarError, match=r"job\.toml: 'slice\.top'.*'slices\.top'"):
        job.load(file, {})
