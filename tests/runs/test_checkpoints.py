import numpy as np
import pytest

import langvar
from langvar.embed.simd_engine import Trainer
from langvar.store import checkpoints
from tests import synthetic

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.mark.parametrize("model", ["skipgram", "geodist"])
@pytest.mark.parametrize("is_torn", [False, True])
def test_a_stopped_training_resumes_to_the_same_vectors(tmp_path, monkeypatch, model, is_torn):
    file = synthetic.write_jsonl(tmp_path / "in.jsonl", synthetic.records([2000, 2001]))
    job = {"inputs": file, "by": "year", "preset": "arxiv", "cores": 1, "until": "vectors"}
    job["train"] = {"model": model}
    monkeypatch.setattr(checkpoints, "LEAST_TOKENS", 0)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    learn, chunks = Trainer.learn, []

    def counted(self, *arguments):
        chunks.append(arguments)
        if len(chunks) >= limit:
            raise OSError("the worker is lost")
        learn(self, *arguments)

    monkeypatch.setattr(Trainer, "learn", counted)
    limit = 99
    whole = langvar.run(**job, out=tmp_path / "whole")
    assert len(chunks) == 10

    chunks, limit = [], 4
    with pytest.raises(langvar.LangvarError, match="worker is lost"):
        langvar.run(**job, out=tmp_path / "out")
    (saved,) = (tmp_path / "out/checkpoints").rglob("*.npz")
    if is_torn:
        saved.write_bytes(saved.read_bytes()[:-50])
    chunks, limit = [], 99
    resumed = langvar.run(**job, out=tmp_path / "out")
    assert len(chunks) == (10 if is_torn else 7)
    for name in ("2000", "2001"):
        assert np.array_equal(resumed.vectors(name).vectors, whole.vectors(name).vectors)
    assert not list((tmp_path / "out").rglob("*.npz"))
