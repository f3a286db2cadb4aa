"""Inputs and runs on S3, on threads."""

import errno
import re
import sys
from urllib.parse import parse_qs, urlsplit

import pytest

import langvar
from langvar import s3 as client
from langvar.read.files.listing import expand
from langvar.store.folder import Folder
from tests.operations import servers, study

INPUTS = "s3://private/corpus"


def test_a_copy_on_s3_runs_where_it_is_and_is_cleaned(s3, s3_out, expected_light, command):
    first, copy = f"{s3_out}/first", f"{s3_out}/odd [name]"
    system = client.filesystem(anonymous=False)
    bucket, key, _ = system.split_path(first)
    system.call_s3("put_object", Bucket=bucket, Key=f"{key}/")  # As a console makes a folder.
    study.run_light(INPUTS, first)
    before = {name: content for name, content in study.files(first).items() if name.strip("/")}
    for name, content in before.items():
        Folder(copy).write(name, content)

    s3.requests.clear()
    assert command("run", f"{copy}/job.toml", "--set", "train.epochs=1").returncode == 0
    assert study.redone(langvar.open(copy)).keys() == {"train", "anchors", "compare", "words"}
    (earlier,) = [name for name in before if name.startswith("jobs/")]
    assert study.redone(langvar.run(f"{copy}/{earlier}")) == {}
    assert "2 model(s), 1 job(s)" in command("clean", copy).stdout
    assert not any("first" in path for _, path in s3.requests)
    assert study.files(copy).keys() == before.keys() and study.tables(copy) == expected_light


def test_a_public_bucket_needs_no_credentials(s3, monkeypatch, tmp_path, expected_light):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(langvar.LangvarError, match=r"read\.anonymous=true"):
        study.run("s3://public/corpus", tmp_path)
    study.run_light("s3://public/corpus/*.jsonl", tmp_path, **{"read.anonymous": True})
    assert study.tables(tmp_path) == expected_light


@pytest.mark.parametrize(
    ("bucket", "variables", "said"),
    [
        ("absent", {}, "s3://absent"),
        ("private", {"AWS_SECRET_ACCESS_KEY": "a-wrong-secret"}, "No access to s3://private"),
        ("private", {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "AWS_ACCESS_KEY_ID"),
        ("private", {"AWS_SECRET_ACCESS_KEY": ""}, "AWS_SECRET_ACCESS_KEY"),
        ("private", {"AWS_PROFILE": "absent"}, "profile (absent)"),
        ("private", {"AWS_ENDPOINT_URL": "http://me:a-wrong-secret@127.0.0.1:PORT"}, "S3 does not"),
        ("private", {"AWS_ENDPOINT_URL": "127.0.0.1:PORT"}, "Invalid endpoint"),
    ],
)
def test_failures_are_plain(s3, monkeypatch, corpus, command, bucket, variables, said):
    s3.fault = lambda _, path: 404 if path.startswith("/absent") else None  # SeaweedFS makes it.
    for name, value in variables.items():
        monkeypatch.setenv(name, value.replace("PORT", str(*servers.free_ports(1))))
    ended = command("run", corpus, "--by=year", f"--out=s3://{bucket}/run")
    assert ended.returncode == 1 and said in ended.stderr
    assert "a-wrong-secret" not in ended.stderr and servers.SECRET_KEY not in ended.stderr


def test_an_answer_that_is_cut_short_is_asked_for_again(s3, s3_out, expected_light):
    uncut = {"0.jsonl", "part-0", "shard-0.parquet", "0"}  # The last is a Zarr chunk.

    def fault(method, path):
        kind = re.sub("^part-0.*", "part-0", path.rpartition("/")[2])
        if method == "GET" and "?" not in path and kind in uncut:
            uncut.discard(kind)
            return "cut"
        return None

    s3.fault = fault
    result = study.run_light(INPUTS, s3_out)
    s3.fault = None
    assert not uncut
    assert study.tables(s3_out) == expected_light
    assert not any("damaged" in warning for warning in result.summary["warnings"])


@pytest.mark.parametrize("fault", ["drop", "cut", 500, 503])
def test_a_listing_outlasts_an_outage(s3, s3_out, fault):
    folder = Folder(s3_out)
    folder.write("sub/file", b"abc")
    faults = []
    s3.fault = lambda _, path: faults.pop() if faults and "list-type" in path else None
    for listing, found in (folder.sizes, {"file": 3}), (folder.children, ["file"]):
        faults += [fault] * 4
        assert listing("sub") == found and not faults


@pytest.mark.parametrize("fault", ["drop", "cut", 503])
def test_a_failure_in_an_open_file_is_not_taken_for_damage(s3, s3_out, monkeypatch, fault):
    monkeypatch.setattr(client, "ATTEMPTS", 2)
    folder = Folder(s3_out)
    folder.write("file", b"abcd")
    with folder.open("file") as stream:
        s3.fault = lambda *_: fault
        with pytest.raises(OSError, match=r"S3 does not answer.*AWS_ENDPOINT_URL") as caught:
            stream.read()
    assert caught.value.errno == errno.EIO


def test_only_the_request_that_meets_an_outage_waits_long(s3, s3_out, monkeypatch):
    monkeypatch.setattr(client, "ATTEMPTS", 4)
    folder = Folder(s3_out)
    folder.write("file", b"")
    s3.fault = lambda *_: 503
    for attempts in (4, 2):
        s3.requests.clear()
        with pytest.raises(OSError, match="S3 does not answer"):
            folder.read("file")
        assert len(s3.requests) == attempts


def test_a_part_of_a_delta_table_is_refused(s3_out, tmp_path):
    folder = Folder(s3_out)
    for name in "table/_delta_log/0.json", "table/year=1/a.parquet":
        folder.write(name, b"{}")
    for given in "", "/table/year=1", "/table/*/*.parquet":
        with pytest.raises(langvar.LangvarError, match="table is a Delta table"):
            langvar.run(s3_out + given, by="year", out=tmp_path / "out")


def test_deleting_takes_no_character_for_a_wildcard(s3_out):
    folder = Folder(s3_out)
    for name in ("a*/x", "ab/x", "[c]", "c"):
        folder.write(name, b"1")
    folder.remove("a*")
    folder.remove_files(["[c]"])
    assert set(study.files(s3_out)) == {"ab/x", "c"}


def test_a_store_that_requires_content_md5_is_left_without_a_lock(s3, s3_out):
    def policy(method, path, headers):
        if method == "POST" and "?delete" in path and "Content-MD5" not in headers:
            return 400, "MissingContentMD5"
        return None

    s3.policy = policy
    study.run(INPUTS, s3_out, until="tokens")
    assert not [name for name in study.files(s3_out) if ".langvar-lock" in name]
    Folder(s3_out).remove("tokens")
    assert not [name for name in study.files(s3_out) if name.startswith("tokens/")]


def test_files_are_read_by_name_from_a_bucket_that_allows_no_listing(s3, corpus, tmp_path):
    s3.policy = lambda _, path, __: (403, "AccessDenied") if "list-type" in path else None
    for given in INPUTS, f"{INPUTS}/*.jsonl":
        with pytest.raises(langvar.LangvarError, match=r"no listing.*name each input file in full"):
            study.run(given, tmp_path / "out")
    named = [f"{INPUTS}/{file.name}" for file in corpus.iterdir()]
    remote = langvar.run(named, out=tmp_path / "out", until="tokens", **study.SETTINGS)
    assert remote.slices.equals(study.run(corpus, tmp_path / "local", until="tokens").slices)


def test_a_requester_who_agrees_to_pay_can_read(s3, tmp_path):
    s3.policy = lambda *request: (
        None if request[2].get("x-amz-request-payer") == "requester" else (403, "AccessDenied")
    )
    with pytest.raises(langvar.LangvarError, match="FSSPEC_S3_REQUESTER_PAYS=true"):
        study.run(INPUTS, tmp_path / "out")
    command = [sys.executable, "-m", "langvar", "run", INPUTS, "--by=year", "--until=tokens"]
    agreed = {"FSSPEC_S3_REQUESTER_PAYS": "true"}  # fsspec reads it when it is imported.
    with servers.Process([*command, "--out=out"], tmp_path / "paying", agreed) as run:
        assert run.wait(servers.PATIENCE) == 0, run.output


def test_s3_express_is_listed_by_whole_folders(s3, monkeypatch):
    def policy(_, path, __):
        (prefix,) = parse_qs(urlsplit(path).query).get("prefix", ["/"])
        return None if prefix.endswith("/") else (400, "InvalidRequest")

    s3.policy = policy
    with pytest.raises(langvar.LangvarError, match="InvalidRequest"):
        expand([f"{INPUTS}/1*"], "", anonymous=False)
    # With a real directory bucket's name, botocore would ask the server for a session.
    monkeypatch.setattr(client, "_EXPRESS", "private")
    (found,) = expand([f"{INPUTS}/1*"], "", anonymous=False)
    assert found.location == f"{INPUTS}/1.jsonl"


def test_a_long_outage_stops_the_run_and_loses_nothing(s3, s3_out, expected_light, monkeypatch):
    monkeypatch.setattr(client, "ATTEMPTS", 2)
    s3.fault = lambda _, path: (
        503 if "shard-0" in path and ("PUT", path) in s3.requests[:-1] else None
    )
    with pytest.raises(langvar.LangvarError, match=r"S3 does not answer.*same command"):
        study.run_light(INPUTS, s3_out)
    s3.fault = None
    tasks = study.run_light(INPUTS, s3_out).summary["tasks"]
    assert tasks["partition"] == {"run": 0, "reused": 1}
    assert study.tables(s3_out) == expected_light


def test_an_upload_has_parts_of_one_size(s3, s3_out):
    with Folder(s3_out).replacing("file") as stream:
        for megabytes in (17, 20, 1):
            stream.write(bytes(megabytes << 20))
    assert [size >> 20 for size in s3.uploads[-3:]] == [16, 16, 6]


@pytest.mark.parametrize("size", [10, 40 << 20], ids=["one request", "in parts"])
def test_only_a_whole_file_replaces_another(s3_out, size):
    folder = Folder(s3_out)
    folder.write("file", b"a" * size)
    with pytest.raises(ZeroDivisionError), folder.replacing("file") as stream:
        stream.write(b"b" * size)
        raise ZeroDivisionError
    del stream
    assert study.files(s3_out) == {"file": b"a" * size}
