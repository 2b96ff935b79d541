import gzip
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

SENTENCE = "The pasta was great but the waiter was rude."
DOCUMENT = f"{SENTENCE} " * 2500


def analyze(client, *texts, **body):
    return client.post("/v1/analyze", content=json.dumps({"texts": texts, **body}))


def metric(client, name):
    return float(re.search(rf"(?m)^targetscope_{name} (\S+)", client.get("/metrics").text)[1])


def wait_for_queue(client, length):
    deadline = time.monotonic() + 30
    while metric(client, "queued_requests") != length:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_concurrent_callers_share_batches_and_get_the_command_lines_answers(service, command):
    texts = [
        f"😀 Table {n}: the soup was cold{', really' * (n % 9)}. {SENTENCE * (n % 7)}" for n in range(96)
    ]
    expected = [
        json.loads(line)["targets"]
        for line in command("analyze", "-", input="\n".join(texts)).stdout.splitlines()
    ]
    before = [metric(service, f"batch_windows_{part}") for part in ("sum", "count")]
    with ThreadPoolExecutor(24) as callers:
        answers = list(
            callers.map(lambda text: analyze(service, text).json()["results"][0]["targets"], texts)
        )
    assert answers == expected
    assert (
        metric(service, "batch_windows_sum") - before[0] > metric(service, "batch_windows_count") - before[1]
    )


def test_named_targets_for_all_texts_or_for_one(service):
    own = {"text": SENTENCE, "targets": [[4, 9]]}
    results = analyze(service, SENTENCE, own, targets={"service": ["waiter"]}).json()["results"]
    assert [[(t["text"], t.get("name")) for t in r["targets"]] for r in results] == [
        [("waiter", "service")],
        [("pasta", None)],
    ]
    assert analyze(service, SENTENCE, targets=[]).json()["results"][0]["targets"] == []


def test_one_bad_text_fails_alone(service):
    texts = None, 7, {"txt": "a"}, {"text": "a", "targets": [[0, 9]]}, "half an emoji \ud83d", SENTENCE
    results = analyze(service, *texts).json()["results"]
    assert ["error" in result for result in results] == [True] * 4 + [False] * 2
    assert len(results[-1]["targets"]) == 2


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 422),
        (b"\xff\xfe\xfd", 422),
        (b"[" * 100_000, 422),
        (b'{"texts": "one"}', 422),
        (b'{"\\ud83d": 1}', 422),
        (b'{"texts": [], "targets": [" "]}', 422),
        (json.dumps({"texts": [""] * 1001}).encode(), 422),
        (b" " * 4_000_001, 413),
        ([b" " * 2_000_001] * 2, 413),
    ],
    ids=range(9),
)
def test_a_bad_request_is_refused_with_its_cause(service, body, status):
    response = service.post("/v1/analyze", content=iter(body) if isinstance(body, list) else body)
    assert response.status_code == status
    assert response.json()["detail"]


def test_long_documents_do_not_starve_a_short_text(service):
    with ThreadPoolExecutor(2) as callers:
        documents = [callers.submit(analyze, service, DOCUMENT) for _ in range(2)]
        wait_for_queue(service, 2)
        for _ in range(5):
            assert analyze(service, SENTENCE).status_code == 200
        assert not any(document.done() for document in documents)
    assert all(len(document.result().json()["results"][0]["targets"]) > 4000 for document in documents)


def test_work_stops_when_its_caller_hangs_up(service):
    with pytest.raises(httpx.ReadTimeout):
        service.post("/v1/analyze", json={"texts": [DOCUMENT * 15] * 2}, timeout=httpx.Timeout(30, read=0.5))
    wait_for_queue(service, 0)


def test_a_full_queue_sheds_load_and_sigterm_drains(serving):
    with serving("--max-queue", 1) as client, ThreadPoolExecutor(1) as caller:
        first = caller.submit(analyze, client, DOCUMENT)
        wait_for_queue(client, 1)
        refused = analyze(client, SENTENCE)
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert first.result().status_code == 200
        last = caller.submit(analyze, client, DOCUMENT)
        wait_for_queue(client, 1)
        client.process.terminate()
        assert last.result().json() == first.result().json()
        client.process.wait(30)


def test_a_key_guards_all_but_health_and_the_pages(serving):
    with serving(key="s3cret") as client:
        for path in ("/v1/model", "/metrics"):
            assert client.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert (
            analyze(client, SENTENCE).status_code
            == client.post("/v1/report?filename=a.txt").status_code
            == 401
        )
        model = client.get("/v1/model", headers={"Authorization": "Bearer s3cret"}).json()
        assert model["labels"] == ["negative", "neutral", "positive"]


def test_without_a_key_only_loopback_is_served(service, command):
    done = command("serve", "--host", "0.0.0.0", status=1, env=os.environ | {"TARGETSCOPE_API_KEY": " "})
    assert "TARGETSCOPE_API_KEY" in done.stderr
    for headers in ({"Host": "rebound.example"}, {"Origin": "https://other.example"}):
        assert service.post("/v1/analyze", json={"texts": []}, headers=headers).status_code == 403


def test_a_port_in_use_is_a_clear_error(service, command):
    assert "cannot listen" in command("serve", "--port", service.base_url.port, status=1).stderr


def test_an_upload_that_cannot_be_read_says_why(service):
    def upload(content, **query):
        return service.post("/v1/report", params=query, content=content)

    assert upload(gzip.compress(SENTENCE.encode()), filename="../../a.TXT.gz").status_code == 200
    assert "no column 'shop'" in upload(b"text\nGood soup\n", filename="a.csv", by="shop").json()["detail"]
    assert "not a readable workbook" in upload(b"junk", filename="a.xlsx", sheet="--help").json()["detail"]


def test_schemathesis_finds_no_fault_against_the_services_own_spec(service, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    line = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        f"{service.base_url}/openapi.json",
        "--checks",
        checks,
    ]
    options = ["--max-examples", "40", "--seed", "1", "--exclude-path", "/v1/report"]
    done = subprocess.run([*line, *options], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "passed" in done.stdout
