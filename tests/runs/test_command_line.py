import csv
import html.parser
import io
import subprocess
import sys

import pytest

import langvar
from tests import synthetic

ROWS = synthetic.records()


@pytest.fixture
def run(command, tmp_path):
    def call(rows, *flags, by="year"):
        file = synthetic.write_jsonl(tmp_path / "in.jsonl", rows)
        return command("run", file, "--by", by, "--out", tmp_path / "out", *flags)

    return call


def assert_refused(ended, *phrases):
    assert ended.returncode == 1
    error = ended.stderr[ended.stderr.index("Error: ") :]
    assert all(phrase in error for phrase in phrases), error


def test_a_run_prints_its_findings_and_plain_progress(run, command, tmp_path):
    ended = run(ROWS)
    assert ended.returncode == 0
    assert "2000 and 2002 are furthest apart" in ended.stdout
    assert ended.stdout.rstrip().endswith(str(tmp_path / "out/report.html"))
    assert "train: 27/27 done" in ended.stderr and "\x1b" not in ended.stderr

    page = tmp_path / "out/report.html"
    before = page.read_text()
    page.unlink()
    assert command("report", tmp_path / "out").returncode == 0
    assert page.read_text() == before


def test_no_input(command, tmp_path):
    ended = command("run", tmp_path / "*.jsonl", "--by", "year", "--out", tmp_path / "out")
    assert_refused(ended, "No input found", "*.jsonl")
    assert not (tmp_path / "out").exists()


def test_missing_field(run):
    assert_refused(run(ROWS, by="genre"), "genre", "in.jsonl", "year", "text")


def test_one_slice(run):
    assert_refused(run(ROWS[:200]), "only one slice (2000)", "--by")
    assert run(ROWS[:200], "--until", "tokens").returncode == 0


def test_too_little_text(run):
    assert_refused(run(ROWS[::100]), "Too little text", "2000 (200)", "slices.min_tokens")
    assert_refused(run(ROWS, "--set", "train.min_count=9999"), "Too little text", "train.min_count")


def test_no_text_at_all(run):
    assert_refused(run([{"year": 2000, "text": "?!"}]), "No text is left", "1 no words")


def test_no_common_words(run):
    other = [{"year": 2001, "text": row["text"].replace(" ", "x ")} for row in ROWS[:200]]
    other = [{**row, "text": row["text"].replace(".x", "x").replace(".", "x")} for row in other]
    assert_refused(run(ROWS[:200] + other), "no common words", "--text")


def test_a_folder_that_is_not_a_run(run, command, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/summary.json").write_text('{"thesis": "mine"}')
    assert_refused(run(ROWS), "not a langvar run", "--out")
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["summary.json"]
    for arguments in (["report"], ["words"]):
        assert_refused(command(*arguments, tmp_path / "out"), "not a langvar run")


def test_a_failed_rerun_leaves_the_finished_run(run, tmp_path):
    run(ROWS)
    before = langvar.open(tmp_path / "out").distances
    assert_refused(run(ROWS, "--set", "slices.include=2000"), "only one slice")
    after = langvar.open(tmp_path / "out")
    assert after.distances.equals(before) and len(after.vectors("2002"))


def test_names_stay_text(run, tmp_path):
    names = {
        2000: "=cmd|' /C calc'!A0",
        2001: "<img src=x onerror=alert(1)>",
        2002: "../../up\x1b[2J",
    }
    ended = run([{"who": names[row["year"]], "text": row["text"]} for row in ROWS], by="who")
    assert ended.returncode == 0 and "\x1b" not in ended.stdout + ended.stderr
    assert set(langvar.open(tmp_path / "out").slices["slice"]) == set(names.values())
    assert not list(tmp_path.parent.rglob("up*"))
    table = (tmp_path / "out/tables/slices.csv").read_text()
    assert "'" + names[2000] in [row[0] for row in csv.reader(io.StringIO(table))]

    tags = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed((tmp_path / "out/report.html").read_text())
    assert "body" in tags and "img" not in tags


def test_help_imports_nothing_heavy():
    script = (
        "import sys, langvar.cli.commands; print({'numpy', 'dask', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_text_without_spaces_gets_a_warning_if_it_is_split_at_spaces(run):
    at_spaces = "--until", "tokens", "--set", "tokens.tokenizer=whitespace"
    rows = [{"year": 2000, "text": "我们今天在这里讨论和平，也讨论发展问题的未来"}]
    assert "no spaces" in run(rows, *at_spaces).stderr
    assert "no spaces" not in run(rows, "--until", "tokens").stderr
    rows = [{"year": 2000, "text": "我们 今天 在 这里 讨论 和平"}]
    assert "no spaces" not in run(rows, *at_spaces).stderr


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("我们 今天 在 图书馆 讨论 和平 。", True),
        ("我们 今天 讨论 和平 。", False),  # No word of it changes.
        ("我们今天在图书馆讨论和平。 学生喜欢这个城市", False),
        ("ฉันชอบกินข้าว วันนี้อากาศดีมาก", False),
        ("plain words, " * 20 + "在 图书馆 讨论 和平", False),
    ],
)
def test_words_that_were_split_already_are_not_split_again_in_silence(run, text, warns):
    ended = run([{"year": 2000, "text": text}], "--until", "tokens")
    assert ended.returncode == 0 and ("tokens.tokenizer=whitespace" in ended.stderr) == warns


def test_1grams_give_counts_but_no_vectors(command, tmp_path):
    file = tmp_path / "googlebooks-eng-all-1gram-20120701-w"
    file.write_text("".join(f"w{n}\t{y}\t99\t1\n" for n in range(50) for y in (1900, 1901)))
    flags = file, "--by", "year", "--out", tmp_path / "out"
    assert_refused(command("run", *flags), "1-grams", "--until tokens")
    assert command("run", *flags, "--until", "tokens").returncode == 0
