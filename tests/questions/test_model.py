"""A contextual model: a tiny one, which only mixes each use with its context."""

import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest

import langvar
from langvar.embed import transformer
from tests import synthetic

if os.environ.get("LANGVAR_TEST_SERVERS") != "required":
    pytest.importorskip("transformers")

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ".", "wire", "##less", "liberty", *synthetic.WORDS]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    built = transformers.BertModel(
        transformers.BertConfig(vocab_size=len(PIECES), num_hidden_layers=6, **sizes)
    )
    with torch.no_grad():  # A topic's words are alike, and each layer adds the mean of the line.
        topics = torch.randn(synthetic.TOPICS, 32).repeat_interleave(synthetic.WORDS_A_TOPIC, 0)
        built.embeddings.word_embeddings.weight[8 : 8 + len(topics)] += topics
        for attention in (layer.attention for layer in built.encoder.layer):
            attention.self.value.weight.copy_(torch.eye(32))
            attention.output.dense.weight.copy_(torch.eye(32))
    built.save_pretrained(folder)
    transformers.BertTokenizer({piece: at for at, piece in enumerate(PIECES)}).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="module")
def years(run_by, no_report):
    return run_by("year")


def test_vectors_are_those_of_a_plain_loop(model):
    import torch
    import transformers

    lines = [("t1w1 t2w2 ", "wireless", ". t3w3"), ("", "liberty", " the" * 9)]
    found = transformer.use_vectors(transformer.model_files(str(model)), lines).own
    whole, tokenizer = (
        kind.from_pretrained(model) for kind in (transformers.AutoModel, transformers.AutoTokenizer)
    )
    for line, pieces, vector in zip(lines, ([3, 4], [1]), found, strict=True):
        with torch.no_grad():
            states = whole(
                **tokenizer("".join(line), return_tensors="pt"), output_hidden_states=True
            )
        expected = torch.stack(states.hidden_states[4:6])[:, 0, pieces].mean((0, 1))
        np.testing.assert_allclose(vector, expected, atol=0.08)  # Some processors use bfloat16.


def test_the_planted_word_is_graded_highest_and_its_vectors_are_kept(years, model, monkeypatch):
    words = ["liberty", "Wireless", "t5w0|t5w1", "zzz"]
    rows = years.shifts(2000, 2003, words=words, model=model).set_index("word")
    assert rows["graded"].idxmax() == rows["shift"].idxmax() == "wireless"
    assert rows["graded"].isna().tolist() == [False, False, False, True]
    monkeypatch.setattr(transformer, "use_vectors", None)
    again = years.shifts(2000, 2003, words=words, model=model).set_index("word")
    pd.testing.assert_frame_equal(again, rows)


def test_listed_words_have_the_shifts_of_the_ranking_and_of_a_study(years, tmp_path):
    (file := tmp_path / "words.txt").write_text("\ufeffwireless\t0.9\r\n\r\nRed Tape\t0.25\r\n")
    rows = years.shifts(2000, 2003, words=file).set_index("word")["shift"]
    assert rows["wireless"] == pytest.approx(
        years.shifts(2000, 2003).set_index("word")["shift"]["wireless"], abs=1e-5
    )
    assert rows["Red Tape"] == pytest.approx(
        years.study("red tape").between(2000, 2003)["shift"].item(), abs=1e-5
    )


def test_the_top_words_are_graded_from_the_command_line(years, model, command):
    done = command("shifts", years.location, "--top", 3, "--model", model, "--csv")
    assert done.stdout.splitlines()[0].endswith(",graded")
    assert sum(not line.endswith(",") for line in done.stdout.splitlines()[1:]) == 3


def test_senses_from_its_vectors(years, model):
    senses = years.study("wireless").senses(model=model)
    late = senses.shares.query("sense == 1")["share"].to_numpy()
    assert abs(late[2:].mean() - late[:2].mean()) > 0.8
    assert len(senses.uses) == senses.labels["count"].sum()


def test_neither_a_pickle_nor_a_models_own_code_is_run(years, model, tmp_path):
    pickled, own_code = (shutil.copytree(model, tmp_path / name) for name in ("pickled", "own"))
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    (own_code / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (own_code / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    for folder, message in (pickled, "pickles"), (own_code, "own code is never run"):
        with pytest.raises(langvar.LangvarError, match=message):
            years.shifts(2000, 2003, words=["liberty"], model=folder)
    assert not (tmp_path / "ran").exists()


def test_a_plain_install_says_how_to_add_the_default_model(years, command, monkeypatch):
    monkeypatch.setattr(transformer, "find_spec", lambda name: None)
    done = command("shifts", years.location, 2000, 2003, "--model", "--top", 1)
    assert done.returncode == 1
    assert "[models]" in done.stderr


@pytest.mark.parametrize(
    "text", ["t1w0\nt2w0\n", "word,score\nt1w0,0.3\nt2w0,1\n", "t1w0\t.5\nt2w0"]
)
def test_a_file_of_words_may_have_scores_and_a_header(years, tmp_path, text):
    (file := tmp_path / "words.csv").write_text(text)
    assert sorted(years.shifts(2000, 2003, words=file)["word"]) == ["t1w0", "t2w0"]
