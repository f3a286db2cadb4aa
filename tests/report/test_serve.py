"""`langvar serve`: the same page, with answers read from the run."""

import functools
import threading
from pathlib import Path

import pytest
from werkzeug import serving

from langvar.report import slices
from langvar.report.server import application
from tests.report.reader import MOVED
from tests.stored import inside

PHRASE = "of the"


@pytest.fixture(scope="module")
def apps(runs):
    return functools.cache(lambda kind: application(inside(runs(kind))))


@pytest.fixture
def served(read):
    def open_page(kind, app, link=""):
        servers.append(serving.make_server("127.0.0.1", 0, app, threaded=True))
        threading.Thread(target=servers[0].serve_forever, args=[0.02]).start()
        return read(kind, address=f"http://127.0.0.1:{servers[0].port}/", link=link)

    servers = []
    yield open_page
    for server in servers:
        server.shutdown()


def test_any_phrase_and_any_pair(served, apps):
    page = served("years", apps("years"), f"#word={PHRASE}&a=2000&b=2001")
    study = page.result.study(PHRASE)
    uses = [int(text.split()[0].replace(",", "")) for text in page.each("#word .usage b + .note")]
    assert uses == study.slices["count"][-4:].tolist()
    pair = study.pairs.set_index(["a", "b"]).loc["2000", "2001"]
    assert f"Shift in this pair {pair['shift']:z.2f} (" in page.text("#in-pair")
    assert float(page.save_rows("#word-body >")[1]["from_first"]) == round(pair["shift"], 2)
    page.click("#word form button")

    page.wait(lambda: page.each("#keyness svg"))
    assert (
        page.words("[data-ranking=shifts]")
        == page.result.shifts("2000", "2001")["word"][:20].tolist()
    )
    page.look_up("thee")
    assert "Did you mean 'the'" in page.text("#word .absence")


def test_a_pair_that_the_charts_lack(served, runs, monkeypatch):
    monkeypatch.setattr(slices, "MOST_CHARTED", 2)
    page = served("years", application(inside(runs("years"))), "#a=2001&b=2002")
    page.wait(lambda: page.words("#pair"))
    expected = page.result.distances.set_index(["a", "b"]).loc[("2001", "2002"), "divergence"]
    assert float(page.each("#verdict b")[0]) == pytest.approx(expected, rel=0.006)
    assert page.words("[data-ranking=words]")[0] == MOVED


@pytest.mark.parametrize("kind", ["format 1", "imported", "groups"])
def test_other_kinds_of_run_answer(apps, runs, kind):
    client, (a, b) = apps(kind).test_client(), runs(kind).slices["slice"][:2]
    answer = client.get("/word", query_string={"text": "The" if kind != "imported" else "the"}).json
    assert answer["word"] == "the" and all(answer["uses"]["neighbours"])
    assert client.get("/pair", query_string={"a": b, "b": a}).json["distances"]
    assert "no slice" in client.get("/pair", query_string={"a": a, "b": "?"}).json["refusal"]


def test_it_only_reads_and_refuses_other_hosts_names(apps, runs):
    def files():
        return {file: file.stat().st_mtime_ns for file in Path(runs("years").location).rglob("*")}

    before, client = files(), apps("years").test_client()
    for path in "/", "/word?text=the", "/pair?a=2000&b=2003":
        for host, status in {
            "127.0.0.1:8765": 200,
            "localhost": 200,
            "localhost.test": 400,
        }.items():
            assert client.get(path, headers={"Host": host}).status_code == status
        assert client.post(path).status_code == 405
    assert client.get("/summary.json").status_code == client.get("/static/x").status_code == 404
    assert files() == before


def test_the_command_listens_on_this_machine_alone(command, runs, monkeypatch):
    bound = []
    monkeypatch.setattr(
        serving.BaseWSGIServer, "serve_forever", lambda one: bound.append(one.socket)
    )
    ended = command("serve", runs("format 1").location, "--port", 0)
    with bound[0] as socket:
        host, port = socket.getsockname()
        assert host == "127.0.0.1" and f"http://127.0.0.1:{port}/" in ended.stdout
        taken = command("serve", runs("format 1").location, "--port", port)
    assert taken.returncode == 1 and "--port" in taken.stderr
