"""Two runs on one folder, on disk and on S3."""

import sys
import threading

import pytest

import langvar
from langvar.store import lock
from langvar.store.folder import Folder
from tests.operations import study
from tests.operations.servers import PATIENCE, Process, wait_for

HOLDER = """
import sys, time
from langvar.store import folder, lock
lock.BEAT_SECONDS = 0.05
if sys.argv[2] == "far":
    lock._system = lambda: "another machine"
with lock.held(folder.Folder(sys.argv[1]), print):
    print("holding", flush=True)
    time.sleep(1000)
"""


@pytest.fixture(params=["disk", "s3"])
def out(request, tmp_path):
    return request.getfixturevalue("s3_out") if request.param == "s3" else str(tmp_path / "out")


@pytest.mark.parametrize("where", ["near", "far"])
def test_a_live_run_is_respected_and_a_killed_one_is_succeeded(
    out, where, corpus, tmp_path, monkeypatch, notes
):
    monkeypatch.setattr(lock, "LEASE_SECONDS", PATIENCE)
    with Process([sys.executable, "-c", HOLDER, out, where], tmp_path / "holder") as holder:
        wait_for(lambda: "holding" in holder.output, holder)
        with pytest.raises(langvar.LangvarError, match=f"Another run .*process {holder.pid} on"):
            study.run(corpus, out)
        assert all(".langvar-lock" in name for name in Folder(out).children())
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.3)
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.5)
    study.run(corpus, out, until="tokens")
    assert ("Waiting up to" in notes.text) == (where == "far")
    assert not [name for name in study.files(out) if ".langvar-lock" in name]


def test_a_claim_on_s3_is_rewritten_only_when_a_rival_asks(s3, s3_out, monkeypatch):
    """A bucket with versioning keeps each rewrite."""
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.02)
    monkeypatch.setattr(lock, "LEASE_SECONDS", PATIENCE)

    def rewrites_after_ten_beats():
        listings = sum("list-type" in path for _, path in s3.requests)
        wait_for(lambda: sum("list-type" in path for _, path in s3.requests) > listings + 10)
        return sum(verb == "PUT" and path.endswith(lock.CLAIM) for verb, path in s3.requests) - 1

    with lock.held(Folder(s3_out), print) as held:
        assert rewrites_after_ten_beats() == 0
        with pytest.raises(langvar.LangvarError, match="Another run is using"):
            lock.Lock(Folder(s3_out)).acquire(print)
        assert rewrites_after_ten_beats() == 1
        Folder(s3_out).write(f".killed{lock.QUERY}", b"")
        assert rewrites_after_ten_beats() == 2
        assert Folder(s3_out).children() == [held.name]


def test_of_runs_that_start_together_one_holds_the_folder(out, monkeypatch):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.1)
    together, outcomes, write = threading.Barrier(4), [], lock.Lock._write

    def write_together(self):
        """Every contender has seen an empty folder before any of them claims it."""
        if threading.current_thread() in unmet:
            unmet.remove(threading.current_thread())
            together.wait()
        write(self)

    def contend():
        try:
            with lock.held(Folder(out), print):
                outcomes.append("held")
                wait_for(lambda: len(outcomes) == 4)
        except langvar.LangvarError:
            outcomes.append("refused")

    monkeypatch.setattr(lock.Lock, "_write", write_together)
    contenders = [threading.Thread(target=contend) for _ in range(4)]
    unmet = set(contenders)
    for thread in contenders:
        thread.start()
    for thread in contenders:
        thread.join()
    assert sorted(outcomes) == ["held", "refused", "refused", "refused"]


@pytest.mark.parametrize(
    ("moment", "absent"),
    [
        ("embeddings.zarr", "tables"),
        ("tables/slices", "tables/distances.csv"),
        ("tables/words", "catalog.json"),
        ("catalog.json", "report.html"),
    ],
)
def test_a_run_that_lost_its_folder_publishes_no_more(
    corpus, tmp_path, monkeypatch, moment, absent
):
    write = Folder.write

    def take_over(folder, name, content):
        if name.startswith(moment):
            for claim in tmp_path.glob(".*.langvar-lock"):
                claim.replace(tmp_path / ".rival.langvar-lock")
        write(folder, name, content)

    monkeypatch.setattr(Folder, "write", take_over)
    with pytest.raises(langvar.LangvarError, match="another run took it over"):
        study.run_light(corpus, tmp_path, cores=1)
    assert not (tmp_path / absent).exists() and (tmp_path / ".rival.langvar-lock").exists()
    with pytest.raises(langvar.LangvarError, match="unfinished"):
        langvar.open(tmp_path)
