import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time

import pytest

SENTENCE = "The pasta was great but the waiter was rude."


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def reviews(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("id,review\n" + "".join(f"{n:05},{SENTENCE}\n" for n in range(4000)))
    return path


def test_one_text(command):
    (record,) = lines(command("analyze", "--text", SENTENCE).stdout)
    assert [(t["text"], t["polarity"]) for t in record["targets"]] == [
        ("pasta", "positive"),
        ("waiter", "negative"),
    ]
    assert {"start", "end", "confidence", "probabilities", "scope", "kind"} < record["targets"][0].keys()


def test_standard_input_with_names_from_a_file(command, tmp_path):
    (tmp_path / "names.txt").write_text("service: waiter, staff\n")
    done = command("analyze", "-", "--targets", tmp_path / "names.txt", input=f"{SENTENCE}\n\n{SENTENCE}\n")
    assert [[t["name"] for t in record["targets"]] for record in lines(done.stdout)] == [
        ["service"],
        [],
        ["service"],
    ]


def test_a_bad_row_is_an_error_record_and_the_status_says_so(command, tmp_path):
    (tmp_path / "in.jsonl").write_text(f'{{"text": "{SENTENCE}", "id": "007"}}\n{{oops\n{{"text": ""}}\n')
    done = command("analyze", tmp_path / "in.jsonl", status=3)
    first, second, third = lines(done.stdout)
    assert (first["fields"], second["text"], third["row"]) == ({"id": "007"}, "{oops", 3)
    assert "row 2: not JSON" in done.stderr


def test_nothing_is_overwritten_unasked(command, reviews, tmp_path):
    before = reviews.read_bytes()
    assert "also the input" in command("analyze", reviews, "-o", reviews, "--overwrite", status=1).stderr
    assert "already exists" in command("analyze", "--text", "a", "-o", reviews, status=1).stderr
    assert (
        "no such file"
        in command("analyze", tmp_path / "no.csv", "-o", reviews, "--overwrite", status=1).stderr
    )
    assert (reviews.read_bytes(), list(tmp_path.iterdir())) == (before, [reviews])


def assert_whole(output):
    assert [(r["row"], r["fields"]["id"]) for r in lines(output.read_text())] == [
        (n + 1, f"{n:05}") for n in range(4000)
    ]
    assert {path.name for path in output.parent.iterdir()} == {"reviews.csv", output.name}


def test_a_killed_job_resumes_unless_something_changed(command, reviews, tmp_path, toy_model):
    output, partial = tmp_path / "out.jsonl", tmp_path / "out.jsonl.partial"
    with subprocess.Popen([sys.executable, "-m", "targetscope", "analyze", reviews, "-o", output]) as job:
        while job.poll() is None and not (partial.exists() and partial.stat().st_size):
            time.sleep(0.005)
        job.send_signal(signal.SIGSTOP)
        second = command("analyze", reviews, "-o", output, "--resume", status=None)
        job.kill()
    assert "another job" in second.stderr
    assert "--resume" in command("analyze", reviews, "-o", output, status=1).stderr
    resume = "analyze", reviews, "-o", output, "--resume"
    assert "model changed" in command(*resume, "--model", toy_model, status=1).stderr
    original = reviews.read_bytes()
    reviews.write_bytes(original.replace(b"rude", b"kind", 1))
    assert "input changed" in command(*resume, status=1).stderr
    reviews.write_bytes(original)
    assert "Resuming after row" in command(*resume).stderr
    assert_whole(output)


def test_a_job_that_ran_out_of_room_resumes(command, reviews, tmp_path, toy_model):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_001, 100_001))

    arguments = "analyze", reviews, "-o", tmp_path / "out.jsonl", "--model", toy_model
    assert "--resume will finish" in command(*arguments, status=1, preexec_fn=little_room).stderr
    command(*arguments, "--resume")
    assert_whole(tmp_path / "out.jsonl")


def test_a_terminal_gets_colour_but_none_of_the_texts_own_escapes():
    ours, theirs = pty.openpty()
    line = [sys.executable, "-m", "targetscope", "analyze", "--text", f"{SENTENCE} \x1b]0;title\x07 [red]"]
    subprocess.run(line, stdout=theirs, env={"TERM": "xterm", "LANG": "C.UTF-8"}, check=True)
    shown = os.read(ours, 10_000).decode()
    assert "mpasta\x1b[0m" in shown
    assert "[red]" in shown
    assert "\x1b]" not in shown


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "onnxruntime"}),
        (["analyze", "--text", SENTENCE], {"torch", "polars", "py3langid"}),
    ],
)
def test_start_up_imports_only_what_it_needs(command, arguments, unwanted):
    log = command(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted
