"""`langvar serve`: the same page, with answers read from the run."""

import functools
import re
import threading
from pathlib import Path

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select
from werkzeug import serving

from langvar.report import slices
from langvar.report.server import application
from tests.report.reader import MOVED, posts
from tests.stored import inside

PHRASE, TOKEN = "of the", "secret"


@pytest.fixture(scope="module")
def apps(runs):
    return functools.cache(lambda kind: application(inside(runs(kind)), TOKEN))


@pytest.fixture
def served(read):
    def open_page(kind, app, link=""):
        servers.append(serving.make_server("127.0.0.1", 0, app, threaded=True))
        threading.Thread(target=servers[0].serve_forever, args=[0.02]).start()
        return read(
            kind, address=f"http://127.0.0.1:{servers[0].port}/", link=f"?token={TOKEN}{link}"
        )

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
    Select(page.find("#word-pair select + select")).select_by_visible_text("2003")
    other = study.pairs.set_index(["a", "b"]).loc[("2000", "2003"), "shift"]
    assert f"Shift in this pair {other:z.2f} (" in page.text("#in-pair")
    assert "ranked" not in page.text("#word-body")
    assert (
        page.each("#in-pair blockquote span")
        == page.result.explain(PHRASE).set_index("slice")["examples"][["2000", "2003"]].sum()
    )
    page.click("#word form button")

    page.wait(lambda: page.each("#keyness svg"))
    assert page.pair() == ["2000", "2001"] and "no more than chance" in page.text("#verdict")
    words = page.result.shifts("2000", "2001")
    assert [row["word"] for row in page.save_rows("#keyness")] == words["word"].tolist()
    assert page.words("#pair") == words.query("q <= 0.1 and low > 0")["word"][:20].tolist()
    page.look_up("thee")
    assert "Did you mean 'the'" in page.text("#word .absence")


def test_a_pair_that_the_charts_lack(served, runs, monkeypatch):
    monkeypatch.setattr(slices, "MOST_CHARTED", 2)
    page = served("years", application(inside(runs("years")), TOKEN), "#a=2001&b=2002")
    page.wait(lambda: page.words("#anchor-pair"))
    expected = page.result.distances.set_index(["a", "b"]).loc[("2001", "2002"), "divergence"]
    assert float(page.each("#anchor-verdict b")[0]) == pytest.approx(expected, rel=0.006)
    assert page.words("[data-ranking=words]")[0] == MOVED


def test_regrouping_and_filtering(served, apps):
    page = served("posts", apps("posts"))
    page.click("#regrouping summary")
    page.find("#regrouping [name=by]").send_keys("sid", Keys.ENTER)
    page.wait(lambda: "Did you mean 'side'" in page.text("#regrouping [role=status]"))
    page.find("#regrouping [name=by]").send_keys("e")
    page.find("#regrouping [name=where]").send_keys("room=big,yard", Keys.ENTER)
    page.wait(lambda: page.each("#keyness svg") and page.pair() == ["left", "right"])
    view = page.result.view(by="side", where="room=big,yard")
    assert float(page.text("#verdict b")) == pytest.approx(view.slice_shifts["shift"][0], rel=0.006)
    assert [row[2] for row in page.rows("#quality")] == [f"{n:,}" for n in view.slices["tokens"]]
    assert page.words("#shifts .rows")[:3] == view.shifts()["word"][:3].tolist()
    page.look_up("t3w7")
    assert page.each("#word cite") == view.explain("t3w7")["sources"].sum()
    page.click("#word form button")
    page.find("#regrouping [type=reset]").click()
    page.wait(lambda: len(page.each("#map .point")) == 4)


def test_the_command_starts_with_a_view_of_a_joined_table(command, runs, monkeypatch, tmp_path):
    servers, table = [], tmp_path / "ages.csv"
    monkeypatch.setattr(serving.BaseWSGIServer, "serve_forever", lambda one: servers.append(one))
    table.write_text(
        "author,age\n" + "".join(f"ann{n}e,{('old', 'young')[n % 2]}\n" for n in range(41))
    )
    flags = "--port", 0, "--join", table, "--by", "age", "--mentions", "red-tape"
    printed = command("serve", runs("posts").location, *flags).stdout
    servers[0].server_close()
    query = re.search(r"\?\S+", printed)[0]
    uses = servers[0].app.test_client().get(f"/word{query}&text=the").json["uses"]
    own = [row for row in posts() if "red-tape" in row["text"]]
    texts = [
        " ".join(row["text"] for row in own if int(row["author"][3:-1]) % 2 == n) for n in (0, 1)
    ]
    assert uses["count"] == [len(re.findall(r"(?i)\bthe\b", text)) for text in texts]


@pytest.mark.parametrize("kind", ["format 1", "imported", "groups"])
def test_other_kinds_of_run_answer(apps, runs, kind):
    client, (a, b) = apps(kind).test_client(), runs(kind).slices["slice"][:2]

    def ask(path, **question):
        return client.get(path, query_string=question | {"token": TOKEN}).json

    answer = ask("/word", text="The" if kind != "imported" else "the")
    assert answer["word"] == "the" and all(answer["uses"]["neighbours"])
    assert ask("/pair", a=b, b=a)["distances"]
    assert "no slice" in ask("/pair", a=a, b="?")["refusal"]


def test_it_only_reads_and_refuses_other_hosts_names(apps, runs):
    def files():
        return {file: file.stat().st_mtime_ns for file in Path(runs("years").location).rglob("*")}

    before, client = files(), apps("years").test_client()
    for start in "/?", "/word?text=the&", "/pair?a=2000&b=2003&":
        path = f"{start}token={TOKEN}"
        for host, status in {
            "127.0.0.1:8765": 200,
            "localhost": 200,
            "localhost.test": 400,
        }.items():
            assert client.get(path, headers={"Host": host}).status_code == status
        assert client.post(path).status_code == 405
    for path in "/summary.json", "/static/x":
        assert client.get(f"{path}?token={TOKEN}").status_code == 404
    assert files() == before


@pytest.mark.parametrize("given", ["", "token=", "token=secre", "token=secrets", "token=é"])
def test_a_request_without_the_token_gets_nothing(apps, given):
    client = apps("years").test_client()
    for start in "/?", "/word?text=the&", "/pair?a=2000&b=2003&", "/view?":
        assert client.get(f"{start}token={TOKEN}").status_code == 200
        reply = client.get(start + given)
        assert reply.status_code == 403 and "with its token" in reply.text and len(reply.text) < 100


def test_the_command_prints_an_address_that_works_with_a_new_token(command, runs, monkeypatch):
    servers = []
    monkeypatch.setattr(serving.BaseWSGIServer, "serve_forever", lambda one: servers.append(one))
    printed = [command("serve", runs("format 1").location, "--port", 0).stdout for _ in range(2)]
    own, other = (re.search(r"/\?token=\w{32,}", text)[0] for text in printed)
    client = servers[0].app.test_client()
    assert (client.get(own).status_code, client.get(other).status_code) == (200, 403)
    for server in servers:
        server.server_close()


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
